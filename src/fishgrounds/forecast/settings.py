"""What a user asks of a forecast or a backtest."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.geo import Region
from fishgrounds.periods import When, Years

LOWEST_LEVEL = 0.5
HIGHEST_LEVEL = 0.99
LARGEST_SEED = 2**31 - 1


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """What both pipelines need to fit a model and set its intervals."""

    level: float = 0.8
    """The share of outcomes that an interval should hold."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not LOWEST_LEVEL <= self.level <= HIGHEST_LEVEL:
            raise InputError(
                f"{Argument('level')} is a share from {LOWEST_LEVEL} to {HIGHEST_LEVEL}, such as "
                f"0.8, not {self.level:g}."
            )
        check_seed(self.seed)


@dataclass(frozen=True, kw_only=True)
class ForecastSettings(ModelSettings):
    model: str | Path
    """The name of a model to fit, or the path of a saved one."""
    today: date
    start: When | None = None
    end: When | None = None
    region: Region | None = None


@dataclass(frozen=True, kw_only=True)
class BacktestSettings(ModelSettings):
    models: list[str]
    """Their names, with the baselines last."""
    leads: list[int]
    test_years: Years | None = None
    explain: bool = True


def check_seed(seed: int) -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(
            f"{Argument('seed')} is a whole number from 0 to {LARGEST_SEED}, not {seed}."
        )
