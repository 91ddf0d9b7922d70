"""`fishgrounds activity`."""

from pathlib import Path
from typing import Any, Literal

from cyclopts import App

from fishgrounds.cli.console import progress_bars, say
from fishgrounds.cli.reading import Reading

app = App(
    name="activity", help="Label tracks, and train or evaluate a model that recognises fishing."
)
app.command("fishgrounds.cli.label:label", name="label", help="Label trips on a local page.")


@app.command
def train(
    positions: list[Path],
    /,
    *,
    out: Path,
    labels: Path | None = None,
    method: str = "auto",
    ports: Path | None = None,
    seed: int = 0,
    reading: Reading | None = None,
) -> None:
    """Train a model for `effort --model`, for any gear.

    Args:
        positions: Files, folders or zips of positions, with a fishing column unless --labels is given.
        out: The model file to write.
        labels: A table of vessel, start, end and fishing. Without fishing, it is a log of hauls.
        method: auto, or the trawl study's xgboost, xgboost-published, xgboost-gamma1, random-forest or elm.
        ports: A table of name, lon, lat and radius_km, as for effort.
        seed: For the model's random choices.
    """
    from fishgrounds.api.activity import train_activity

    options = (reading or Reading()).options()
    with progress_bars() as progress:
        model = train_activity(
            positions,
            out,
            labels=labels,
            method=method,
            ports=ports,
            options=options,
            seed=seed,
            progress=progress,
        )
    lines = [
        "Trained on {labelled_pings:,} labelled pings, {fishing_pings:,} of them fishing. Vessels: {vessels:,}.".format(
            **model.training
        )
    ]
    if model.scores:
        held_out = (
            "vessels"
            if model.training["vessels"] > 1
            else "stretches of the same vessel, which flatters it,"
        )
        lines.append(f"On {held_out} left out of training: {_in_brief(model.scores)}.")
    say([*lines, f"Use it with: fishgrounds effort POSITIONS --model {out} --out DIR"])


@app.command
def evaluate(
    positions: list[Path],
    /,
    *,
    out: Path,
    labels: Path | None = None,
    method: list[str] | None = None,
    ports: Path | None = None,
    seed: int = 0,
    language: Literal["en", "zh"] = "en",
    reading: Reading | None = None,
) -> None:
    """Compare the methods on vessels left out of training.

    Args:
        positions: Files, folders or zips of positions, with a fishing column unless --labels is given.
        out: The folder for scores.csv and report.html.
        labels: A table of vessel, start, end and fishing. Without fishing, it is a log of hauls.
        method: A method to train; repeat for more. By default auto, xgboost, random-forest and elm.
        ports: A table of name, lon, lat and radius_km, as for effort.
        seed: For the models' random choices.
        language: Of the report.
    """
    from fishgrounds.api.activity import COMPARED, evaluate_activity

    options = (reading or Reading()).options()
    with progress_bars() as progress:
        result = evaluate_activity(
            positions,
            out,
            labels=labels,
            methods=method or COMPARED,
            ports=ports,
            options=options,
            seed=seed,
            language=language,
            progress=progress,
        )
    scores = [f"  {row['model']:<18}{_in_brief(row)}" for row in result.scores.to_dicts()]
    say([f"In {result.folds} folds by vessel:", *scores, f"Report: {out / 'report.html'}"])


def _in_brief(scores: dict[str, Any]) -> str:
    effort = "" if scores["effort_error"] is None else f", effort {scores['effort_error']:+.1%}"
    return f"accuracy {scores['accuracy']:.1%}, MCC {scores['mcc']:.3f}{effort}"
