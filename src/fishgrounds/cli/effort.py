"""`fishgrounds effort`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from fishgrounds.cli.console import progress_bars, say
from fishgrounds.cli.reading import Reading


def effort(
    positions: list[Path],
    /,
    *,
    out: Path,
    vessels: Path | None = None,
    model: str = "auto",
    cell: str = "0.1",
    region: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    end: Annotated[str | None, Parameter(name="--to")] = None,
    ports: Path | None = None,
    zones: Path | None = None,
    landings: Path | None = None,
    by: str | None = None,
    keep_pings: bool = False,
    gis: bool = False,
    max_gap: float | None = None,
    min_pings: int = 1,
    interval_rule: Literal["shared", "end"] = "shared",
    scheduler: str | None = None,
    language: Literal["en", "zh"] = "en",
    reading: Reading | None = None,
) -> None:
    """Map fishing effort from vessel positions, and account for every hour of every vessel.

    Args:
        positions: CSV, Excel or Parquet files, folders or zips with vessel, time, lon and lat.
        out: The folder for the tables and report.html.
        vessels: A table of vessel, power_kw and gear. Without power, effort is in hours.
        model: auto, trawl (auto, taking every vessel for a trawler), labels, speed:2.5-5.5, or a trained model's file.
        cell: The cell size in degrees, or in minutes as in 10min.
        region: Map only west,east,south,north, as in 119,124,37,40.
        start: The first day or month, as in 2021-09-01.
        end: The last day or month.
        ports: A table of name, lon, lat and radius_km, besides the ports found from the tracks.
        zones: GeoJSON, GeoPackage or shapefile of polygons with name, and closed_from and closed_to if they close.
        landings: A table of vessel, date, species and kg, from which catch.csv is made.
        by: Also sum effort by this column of the vessel file, such as gear.
        keep_pings: Also write every ping with its state.
        gis: Also write cells and hauls as a GeoPackage.
        max_gap: Hours of silence that count as unobserved. By default 3, or more where pings are sparse.
        min_pings: Set aside stretches with fewer pings. The trawl study used 5.
        interval_rule: Share the time between pings among the cells it crosses, or give it all to its end.
        scheduler: The address of a Dask scheduler to run on.
        language: Of the reports and the summary.
    """
    from fishgrounds.api.effort import map_effort
    from fishgrounds.language import _, use_language
    from fishgrounds.tracks.fleet import TrackRules

    with progress_bars() as progress:
        result = map_effort(
            positions,
            out,
            vessels=vessels,
            model=model,
            cell=cell,
            region=region,
            start=start,
            end=end,
            ports=ports,
            zones=zones,
            landings=landings,
            by=by,
            keep_pings=keep_pings,
            gis=gis,
            interval_rule=interval_rule,
            options=(reading or Reading()).options(),
            rules=TrackRules(max_gap, min_pings),
            scheduler=scheduler,
            language=language,
            progress=progress,
        )
    with use_language(language):
        places = (
            _("Report: {path}", path=out / "report.html"),
            _("Safe to publish: {path}", path=out / "public"),
        )
    say([*result.summary, *places])
