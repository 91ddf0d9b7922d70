"""Both CPUE protocols on a small simulated stock, with brief training."""

import json
import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from brief_training import brief_training  # noqa: F401
from folders import files_in
from polars.testing import assert_frame_equal
from stocks import ACROSS_180, small_stock

from fishgrounds.api.reproduce import reproduce
from fishgrounds.catch import read_catch
from fishgrounds.cli.app import run
from fishgrounds.errors import InputError
from fishgrounds.report.studies import cnn_gru_attention, cnn_sa_xgboost
from fishgrounds.studies.cnn_gru_attention import PUBLISHED
from fishgrounds.studies.cnn_sa_xgboost import PUBLISHED_RMSE
from fishgrounds.studies.stock import REGION, Stock

KEY = ["month", "lon", "lat"]
STOCK = small_stock(months=48)
SA, GRU = STUDIES = "cnn-sa-xgboost", "cnn-gru-attention"


@pytest.fixture(scope="module")
def ocean(tmp_path_factory):
    path = tmp_path_factory.mktemp("ocean") / "sst.nc"
    STOCK.ocean.to_netcdf(path)
    return path


@pytest.fixture(scope="module")
def outcomes(ocean, tmp_path_factory):
    folders = {study: tmp_path_factory.mktemp(study) for study in STUDIES}
    return {
        study: (reproduce(study, STOCK.catch, folder, ocean=ocean, years="2017-2020"), folder)
        for study, folder in folders.items()
    }


@pytest.mark.parametrize("study", STUDIES)
def test_the_written_rows_give_the_written_scores(outcomes, study):
    split, predictions, scores = (
        pl.read_csv(outcomes[study][1] / f"{name}.csv")
        for name in ("split", "predictions", "scores")
    )
    tested = split.filter(part="test")
    assert {"auto", "climatology"} < set(scores["model"])
    for score in scores.iter_rows(named=True):
        own = predictions.filter(
            pl.col(key).eq_missing(score[key]) for key in ("model", "order") if key in score
        )
        observed, predicted = tested.join(own, KEY).select("cpue", "predicted").to_numpy().T
        assert len(observed) == len(tested) == score["n"]
        assert score["rmse"] == pytest.approx(np.sqrt(np.mean((observed - predicted) ** 2)))
        assert score["r"] == pytest.approx(np.corrcoef(observed, predicted)[0, 1], abs=1e-4)


@pytest.mark.parametrize("study", STUDIES)
def test_no_held_out_catch_changes_what_the_study_s_models_predict(outcomes, ocean, study):
    first, _ = outcomes[study]
    held_out = first.split.filter(pl.col("part") != "train").select(*KEY, more=5000)
    catch = STOCK.catch.join(held_out, KEY, "left").with_columns(
        pl.col("fish") + pl.col("more").fill_null(0)
    )
    second = reproduce(study, catch.drop("more"), ocean=ocean, years=(2017, 2020))

    reads_past_cpue = pl.col("model").str.contains("years|months|lead-1")
    assert_frame_equal(
        *(one.predictions.filter(~reads_past_cpue).drop("observed") for one in (first, second))
    )
    assert (
        second.scores.filter(~reads_past_cpue)["rmse"]
        > first.scores.filter(~reads_past_cpue)["rmse"]
    ).all()


@pytest.mark.parametrize("study", STUDIES)
def test_an_unpickled_result_saves_the_same_files(outcomes, study, tmp_path):
    result, folder = outcomes[study]
    pickle.loads(pickle.dumps(result)).save(tmp_path)
    assert files_in(tmp_path) == files_in(folder)
    assert any(line.startswith("Warning: These are nowcasts") for line in result.summary)


def test_the_splits_are_the_papers(outcomes):
    assert (outcomes[SA][0].split["part"] == "test").mean() == pytest.approx(0.25, abs=0.002)
    years = outcomes[GRU][0].split.select(pl.col("month").dt.year(), "part").unique().sort("month")
    assert years["part"].to_list() == ["train", "train", "validation", "test"]


def test_a_row_has_the_ocean_of_its_own_month(outcomes):
    truth = STOCK.truth.select(*KEY, true_sst=STOCK.ocean["sst"].values.ravel())
    rows = outcomes[SA][0].split.join(truth, KEY)
    np.testing.assert_allclose(rows["sst"], rows["true_sst"], rtol=1e-6)


def test_the_order_of_squares_matters_to_a_cnn_and_the_order_of_rows_not_to_bp(outcomes):
    rmse = outcomes[GRU][0].scores.pivot("model", index="order", values="rmse").head(2)
    assert rmse["bp-surface"][0] == pytest.approx(rmse["bp-surface"][1], rel=1e-4)
    assert rmse["cnn-gru"][0] != pytest.approx(rmse["cnn-gru"][1], rel=1e-4)


def test_the_reports_name_absent_inputs_and_show_the_published_figures(outcomes):
    sa, gru = (
        (outcomes[study][1] / "report.html").read_text(encoding="utf-8") for study in STUDIES
    )
    assert "Absent inputs: chl, nino34" in sa and "0.486" in sa and "nowcasts" in sa
    assert gru.count("<b>Absent inputs: ssh, chl.") == 2 and "0.352" in gru
    assert json.loads((outcomes[SA][1] / "run.json").read_bytes())["region"] == "110,-130,-40,0"


def with_errors(errors_by_model, **columns):
    """Predictions that miss by those amounts, one in each month."""
    rows = [
        {"model": model, "month": month, "observed": 0.0, "predicted": float(error), **columns}
        for model, errors in errors_by_model.items()
        for month, error in enumerate(errors)
    ]
    return pl.DataFrame(rows).with_columns(part=pl.lit("test"))


def test_a_claim_gets_a_verdict_only_beyond_the_noise(outcomes):
    """The full model loses to the forest in every other month, and beats BP by only 5%."""
    errors = dict.fromkeys(PUBLISHED_RMSE, [5] * 12)
    errors |= {"cnn-xgboost": [6, 7] * 6, "cnn-sa-xgboost": [4] * 12}
    errors |= {"random-forest": [1, 6.5] * 6, "bp": [4.2] * 12}
    scores = pl.DataFrame({"model": list(PUBLISHED_RMSE), "rmse": PUBLISHED_RMSE.values()})
    result = replace(outcomes[SA][0], scores=scores, predictions=with_errors(errors))
    assert [claim[2:] for claim in cnn_sa_xgboost.claims(result)[:5]] == [
        ("-3.2%", "does not hold"),
        ("-9.5%", "holds"),
        ("-12.4%", "holds"),
        ("-14.7%", "no clear difference"),
        ("-11.8%", "no clear difference"),
    ]


def test_a_verdict_on_the_networks_needs_both_row_orders(outcomes):
    errors = {"bp-surface": [5] * 6, "gru": [4] * 6, "cnn-gru": [3] * 6}
    predictions = pl.concat(
        with_errors(errors | {"cnn-gru-attention": [error] * 6}, order=order)
        for order, error in (("lon-first", 2), ("lat-first", 3.5))
    )
    result = replace(outcomes[GRU][0], scores=PUBLISHED, predictions=predictions)
    claims = cnn_gru_attention.claims(result)
    assert claims[0].found == "-0.305, -0.215"
    assert [claim.verdict for claim in claims] == [
        *("holds", "holds", "does not hold", "no clear difference", "no clear difference"),
        *("holds", "holds", "does not hold"),
    ]


def test_empty_cells_become_zeros_only_on_request():
    table = read_catch(STOCK.catch, "ALB")
    plain, filled = (
        Stock.of(table, range(2019, 2021), None, region) for region in (None, ACROSS_180)
    )
    assert len(filled.history.catch) == 16 * 24 == len(plain.history.catch) + filled.zeros_added
    assert filled.history.catch["cpue"].sum() == pytest.approx(plain.history.catch["cpue"].sum())


def test_the_real_rows_and_the_paper_s_count_with_zeros(real_data):
    table = read_catch(real_data / "catch" / "WCPFC_L_PUBLIC_BY_YY_MM.zip", "ALB", REGION)
    counts = [
        len(Stock.of(table, range(2005, 2016), None, region).history.catch)
        for region in (None, REGION)
    ]
    assert counts == [8_383, 25_344]


@pytest.mark.parametrize(
    ("study", "settings", "message"),
    [
        ("lstm", {}, "no study called 'lstm'"),
        (SA, {}, "0 fished cell-months in 2005-2015.*2017-01 to 2020-12"),
        (SA, {"years": "2020-2017"}, "years='2020-2017' is not"),
        (SA, {"vessels": "vessels.csv"}, "`vessels` has no meaning"),
        (GRU, {"years": "2019-2020"}, "no train rows"),
        (GRU, {"years": "2017-2021"}, "no test rows"),
    ],
)
def test_what_cannot_be_run_is_refused(study, settings, message):
    with pytest.raises(InputError, match=message):
        reproduce(study, STOCK.catch, **settings)


def test_the_command_refuses_a_stock_that_was_never_caught_and_leaves_nothing(tmp_path, capsys):
    STOCK.catch.with_columns(fish=0).write_csv(tmp_path / "catch.csv")
    assert (
        run(
            [
                "reproduce",
                SA,
                str(tmp_path / "catch.csv"),
                "--years=2017-2020",
                f"--out={tmp_path / 'out'}",
            ]
        )
        == 1
    )
    assert "nothing to learn" in capsys.readouterr().err and not (tmp_path / "out").exists()
