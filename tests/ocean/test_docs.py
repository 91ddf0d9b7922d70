import re
from pathlib import Path

import pytest

from fishgrounds.cli.app import app

PAGES = [(Path(__file__).parents[2] / "docs" / name).read_text("utf-8") for name in ("albacore.md", "ocean.md")]


@pytest.mark.parametrize("line", re.findall(r"^fishgrounds (.*)", "\n".join(PAGES), re.MULTILINE))
def test_the_documented_commands_parse(line):
    app.parse_args(line.split(), exit_on_error=False, print_error=False)
