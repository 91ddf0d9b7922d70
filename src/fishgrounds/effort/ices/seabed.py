"""Layers of polygons that give the habitat and the depth class of a position."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import shapely

from fishgrounds.errors import InputError
from fishgrounds.geo.polygons import Shapes, to_degrees
from fishgrounds.geo.sphere import Floats
from fishgrounds.geo.zone_files import read_polygon_layer
from fishgrounds.notes import Note
from fishgrounds.tables import header_key
from fishgrounds.tables.values import parse_ids
from fishgrounds.tracks.steps import Ints

UNCLASSED = 0
MAX_POLYGONS = 3_000_000
MAX_VERTICES = 200_000_000
MAX_CLASSES = 1_000

_HABITAT_FIELDS = ("MSFD_BBHT", "HabitatType", "habitat", "class", "name")
_DEPTH_FIELDS = ("DepthRange", "depth_class", "depth", "class", "name")


@dataclass(frozen=True)
class ClassLayer:
    names: pl.Series
    """Of the classes. The first is null, for positions that no polygon holds."""
    shapes: Shapes
    class_of_shape: Ints
    notes: tuple[Note, ...] = ()

    def classes_at(self, points: Any) -> Ints:
        """Places in `names`, for the points of an STRtree. On an overlap, the last name wins."""
        classes = np.full(len(points.geometries), UNCLASSED)
        shape, point = points.query(self.shapes, predicate="intersects")
        np.maximum.at(classes, point, self.class_of_shape[shape])
        return classes


NO_LAYER = ClassLayer(pl.Series([None], dtype=pl.String), np.empty(0, object), np.empty(0, int))


@dataclass(frozen=True)
class Seabed:
    habitats: ClassLayer = NO_LAYER
    depths: ClassLayer = NO_LAYER

    @classmethod
    def read(
        cls, habitats: str | os.PathLike[str] | None, depths: str | os.PathLike[str] | None
    ) -> Self:
        return cls(_read_layer(habitats, _HABITAT_FIELDS), _read_layer(depths, _DEPTH_FIELDS))

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.habitats.notes, *self.depths.notes)

    @property
    def has_layers(self) -> bool:
        return len(self.habitats.shapes) + len(self.depths.shapes) > 0

    def classes(self) -> pl.DataFrame:
        """Every pair of `HabitatType` and `DepthRange`."""
        habitats = self.habitats.names.to_frame("HabitatType")
        depths = self.depths.names.to_frame("DepthRange")
        return habitats.join(depths, how="cross", maintain_order="left_right")

    def classes_at(self, lon: Floats, lat: Floats) -> Ints:
        """Rows of `classes`."""
        points = shapely.STRtree(shapely.points(lon, lat))
        habitat = self.habitats.classes_at(points)
        return habitat * len(self.depths.names) + self.depths.classes_at(points)


def _read_layer(path: str | os.PathLike[str] | None, fields: tuple[str, ...]) -> ClassLayer:
    if path is None:
        return NO_LAYER
    layer = read_polygon_layer(Path(path), MAX_POLYGONS, MAX_VERTICES)
    classes = parse_ids(layer.attributes[_class_field(layer.attributes.columns, fields, path)])
    names = classes.drop_nulls().unique().sort()
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"{path}: has over {MAX_CLASSES:,} classes. Group its polygons into fewer."
        )
    places = classes.cast(pl.Enum(names)).to_physical().cast(pl.Int64)
    return ClassLayer(
        names=pl.concat([NO_LAYER.names, names]),
        shapes=to_degrees(layer.shapes, layer.crs, str(path)),
        class_of_shape=(places + 1).fill_null(UNCLASSED).to_numpy(),
        notes=layer.notes,
    )


def _class_field(present: list[str], usual: tuple[str, ...], path: str | os.PathLike[str]) -> str:
    by_key = {header_key(field): field for field in present}
    for field in usual:
        if header_key(field) in by_key:
            return by_key[header_key(field)]
    if len(present) == 1:
        return present[0]
    raise InputError(
        f"{path}: has no attribute called {' or '.join(usual[:3])}. It has: {', '.join(present)}. "
        "Rename the one that holds the class."
    )
