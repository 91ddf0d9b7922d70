"""Wall time and peak memory of a command."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

FISHGROUNDS = [sys.executable, "-c", "from fishgrounds.cli.app import main; main()"]


def measure(command: Sequence[str | Path]) -> tuple[float, float]:
    """Seconds and gigabytes."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"This failed: {command}")
    return time.perf_counter() - started, peak / 1e9
