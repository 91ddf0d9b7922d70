import ast
import re
from datetime import date, datetime
from pathlib import Path

import pytest

import fishgrounds
from fishgrounds.arguments import Argument, named_as_flags
from fishgrounds.errors import InputError
from fishgrounds.periods import parse_days, parse_months, parse_period

SOURCE = Path(fishgrounds.__file__).parent


@pytest.mark.parametrize(
    ("argument", "keyword", "flag"),
    [
        (Argument("end"), "`end`", "--to"),
        (Argument("model", "trawl"), "model='trawl'", "--model trawl"),
        (Argument("keep_pings", True), "keep_pings=True", "--keep-pings"),
        (Argument("max_gap_hours"), "`TrackRules.max_gap_hours`", "--max-gap"),
        (Argument("columns", {"lon": "X"}), "ReadOptions(columns={'lon': 'X'})", "--column lon=X"),
    ],
)
def test_an_argument_is_named_as_its_caller_wrote_it(argument, keyword, flag):
    with named_as_flags():
        assert str(argument) == flag
    assert str(argument) == keyword


def test_no_message_below_the_command_line_spells_out_a_flag():
    found = []
    for path in SOURCE.rglob("*.py"):
        if path.parent.name == "cli" or path.name == "arguments.py":
            continue
        tree = ast.parse(path.read_bytes())
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in set(ast.walk(tree)) - docstrings:
            if isinstance(node, ast.Constant) and re.search(r"(^|\s)--[a-z]", str(node.value)):
                found.append(f"{path.relative_to(SOURCE)}:{node.lineno}")
    assert sorted(found) == []


@pytest.mark.parametrize("month", ["2021-09", "2021-9", "2021/9", " 2021.09 ", "2021年9月"])
def test_a_month_may_be_spelt_in_several_ways(month):
    assert parse_days(month, "start") == (date(2021, 9, 1), date(2021, 9, 30))
    assert parse_months(month, month) == (620, 620)


def test_a_year_or_a_day_is_a_period_too():
    assert parse_period(2020, "2020-02") == (date(2020, 1, 1), date(2020, 2, 29))
    assert parse_period(datetime(2020, 5, 4, 12), "2020/5/4") == (date(2020, 5, 4),) * 2


@pytest.mark.parametrize("text", ["2021-13", "2021-02-30", "09-2021", "soon", "0021-09", "2021-0"])
def test_other_text_is_refused_by_its_arguments_name(text):
    with pytest.raises(InputError, match=f"start='{text}' is not a year, a month or a day"):
        parse_period(text, None)
