"""A Copernicus Marine product as a lazy dataset, through the service's own toolbox."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import xarray as xr

from fishgrounds.errors import FishgroundsError, InputError
from fishgrounds.geo import Region
from fishgrounds.ocean.fetch.products import Product
from fishgrounds.ocean.fields import SURFACE_METRES
from fishgrounds.ocean.quantities import parse_variable
from fishgrounds.web import DownloadError

_WITHOUT = "Or fetch only sst, chl and nino34, which need neither toolbox nor login."


def open_copernicus(product: Product, region: Region) -> xr.Dataset:
    try:
        import copernicusmarine
    except ImportError:
        raise InputError(
            f"{product.name} comes through the Copernicus Marine toolbox: install fishgrounds[copernicus]. {_WITHOUT}"
        ) from None
    logging.getLogger("copernicusmarine").setLevel(
        logging.CRITICAL
    )  # its faults reach the user as our messages
    is_global = region.width == 360
    with explained(product):
        # Opening a data set with no login would prompt for one. This check never does.
        if not copernicusmarine.login(check_credentials_valid=True):
            raise InputError(
                f"{product.name} needs a Copernicus Marine login, and no valid one was found. Register free at "
                f"https://data.marine.copernicus.eu/register and run `copernicusmarine login`. {_WITHOUT}"
            )
        dataset = copernicusmarine.open_dataset(
            dataset_id=product.dataset,
            variables=[product.variable],
            minimum_longitude=None if is_global else region.west,
            # A hair further, since the toolbox selects one column when a box across 180 ends exactly at 0.
            maximum_longitude=None if is_global else region.west + region.width + 0.001,
            minimum_latitude=region.south,
            maximum_latitude=region.north,
            minimum_depth=0,
            maximum_depth=max(
                parse_variable(name)[1] or SURFACE_METRES for name in product.variables
            ),
            coordinates_selection_method="outside",  # keeps the pixels on the edge and the level below the deepest
            service="arco-geo-series",  # stored map by map, as we read it
        )
    seconds = dataset["time"].to_numpy().astype("datetime64[s]").astype(float)
    return dataset.assign_coords(time=("time", seconds, {"units": "seconds since 1970-01-01"}))


@contextmanager
def explained(product: Product) -> Iterator[None]:
    """The toolbox's errors, and those of the storage libraries under it, share no base class."""
    try:
        yield
    except FishgroundsError:
        raise
    except Exception as error:
        cause = " ".join([type(error).__name__, *str(error).split()])[:300]
        raise DownloadError(
            f"{product.source}: {cause}. Run the command again, or if the id has retired, name another with --source."
        ) from error
