"""In words: what a run of `effort` found, what it assumed, and what a reader must know before using it."""

import polars as pl

from fishgrounds.effort.result import Effort
from fishgrounds.language import _
from fishgrounds.notes import texts_of
from fishgrounds.tracks.clean import SHARED_ID


def summarise(result: Effort) -> tuple[str, ...]:
    return (
        *findings(result),
        *assumptions(result),
        *(_("Note: {text}", text=line) for line in cautions(result)),
    )


def findings(result: Effort) -> list[str]:
    facts, hours = result.facts, result.hours
    lines = [
        _(
            "Read {rows:,} rows and kept {pings:,} pings of {vessels:,} vessels. Period: {first} to {last}.",
            rows=result.positions.rows,
            pings=facts["pings"],
            vessels=len(hours),
            first=facts["first_day"],
            last=facts["last_day"],
        ),
        _(
            "Found {hours:,.1f} fishing hours, {trips:,} trips and {ports:,} ports or landing places.",
            hours=hours["fishing_hours"].sum(),
            trips=len(result.trips),
            ports=len(result.ports),
        ),
    ]
    if facts["powered_hours"]:
        lines.append(_("Effort is {kwh:,.0f} kWh.", kwh=facts["kw_hours"]))
    if result.settings.region:
        lines.append(
            _("{hours:,.1f} of the fishing hours are in the region.", hours=facts["mapped_hours"])
        )
    if result.unmatched_landings is not None:
        lines.append(
            _(
                "Of {landed:,.0f} kg landed, {mapped:,.0f} kg are in catch.csv, {outside:,.0f} kg were caught outside "
                "the region or period, and {unmatched:,.0f} kg match no fishing (see unmatched_landings.csv).",
                landed=facts["landed_kg"],
                mapped=facts["mapped_kg"],
                outside=max(facts["matched_kg"] - facts["mapped_kg"], 0),
                unmatched=result.unmatched_landings["kg"].sum(),
            )
        )
    if result.closure_leads is not None:
        lines.append(
            _(
                "Leads to check for apparent fishing in a closed zone: {count:,}.",
                count=len(result.closure_leads),
            )
        )
    return lines


def assumptions(result: Effort) -> list[str]:
    positions, model = result.positions, result.model
    lines = [_("Months and days are counted in {zone}.", zone=positions.timezone)]
    lines += texts_of(positions.notes, "detail")
    if "towing_knots" in model:
        lines.append(
            _(
                "Trawling was recognised without labels, from each vessel's own speeds. The fleet tows at about "
                "{towing_knots} kn and steams at about {steaming_knots} kn.",
                **model,
            )
        )
    else:
        lines.append(_("Fishing was decided by the model {name}.", name=model["name"]))
    return lines


def cautions(result: Effort) -> list[str]:
    facts, positions, hours = result.facts, result.positions, result.hours
    lines = [_(result.notice)] if result.notice else []
    if unjudged := float(hours["of_which_unjudged"].sum()):
        text = (
            _(
                "{hours:,.1f} hours at sea by {vessels:,} vessels are not in the effort: their gear is not a trawl, or "
                "they do not move like trawlers. They count as unobserved. Label some trips and train a model, or "
                "use --model trawl if they do trawl."
            )
            if "towing_knots" in result.model
            else _(
                "{hours:,.1f} hours at sea by {vessels:,} vessels could not be judged. They count as unobserved."
            )
        )
        lines.append(text.format(hours=unjudged, vessels=(hours["of_which_unjudged"] > 0).sum()))
    if (unpowered := facts["mapped_hours"] - facts["powered_hours"]) > 1e-6:
        share = unpowered / facts["mapped_hours"]
        lines.append(
            _(
                "Engine power is unknown for {share:.1%} of the fishing hours, so maps show hours. "
                "kWh leave those hours out.",
                share=share,
            )
        )
    at_sea = (
        hours.select(
            pl.sum_horizontal("steaming_hours", "idle_hours", "fishing_hours", "unobserved_hours")
        )
        .sum()
        .item()
    )
    if (silent := float(hours["unobserved_hours"].sum()) - unjudged) > 0.05 * at_sea:
        lines.append(
            _(
                "{share:.0%} of the time out of port is silence, in which no effort is counted (see gaps.csv).",
                share=silent / at_sea,
            )
        )
    if facts["inland_hours"] > 0.05 * at_sea:
        lines.append(
            _(
                "{hours:,.0f} hours under way lie inland. Check the coordinates: rivers and small lakes count as land.",
                hours=facts["inland_hours"],
            )
        )
    if rejected := result.rejected["rows"].sum():
        lines.append(
            _(
                "{rows:,} rows ({share:.2%}) were set aside (see rejected.csv).",
                rows=rejected,
                share=rejected / positions.rows,
            )
        )
    if shared := len(result.rejected.filter(reason=SHARED_ID)):
        lines.append(
            _(
                "Ids used by two vessels at once: {count:,}. Only the longer track of each was kept.",
                count=shared,
            )
        )
    if facts["misreporting_vessels"]:
        lines.append(
            _(
                "The reported speeds of {count:,} vessels contradict their positions and may not be knots. "
                "Speeds from positions were used.",
                count=facts["misreporting_vessels"],
            )
        )
    if facts.get("daily_kg"):
        text = _(
            "{kg:,.0f} kg went to one day's fishing each, because the track shows no port. That suits only day trips."
        )
        lines.append(text.format(kg=facts["daily_kg"]))
    return lines + texts_of(positions.notes, "warning")
