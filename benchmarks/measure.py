"""Wall time, CPU time and peak memory of a command."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

FISHGROUNDS = [sys.executable, "-c", "from fishgrounds.cli.app import main; main()"]

_SECONDS_BETWEEN_SAMPLES = 0.02


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    cpu_seconds: float


def measure(command: Sequence[str | Path]) -> Cost:
    started = time.perf_counter()
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    peak_bytes = 0
    cpu_seconds = 0.0
    while process.poll() is None:
        with suppress(psutil.Error):  # it may have just ended
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            times = process.cpu_times()
            cpu_seconds = times.user + times.system
        time.sleep(_SECONDS_BETWEEN_SAMPLES)
    if process.returncode:
        raise SystemExit(f"This failed: {command}")
    return Cost(time.perf_counter() - started, peak_bytes / 1e9, cpu_seconds)
