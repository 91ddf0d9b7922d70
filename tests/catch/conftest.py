import pytest
from ocean.conftest import only_loopback, server  # noqa: F401


@pytest.fixture
def table(tmp_path):
    def write(*lines, name="catch.csv"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write
