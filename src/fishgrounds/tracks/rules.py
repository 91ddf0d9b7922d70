"""The user's rules for what counts as an unbroken track."""

from dataclasses import dataclass

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.public import convert_fields

MAX_GAP_HOURS = 48


@dataclass(frozen=True)
class TrackRules:
    max_gap_hours: float | None = None
    """Longer silences are unobserved. By default the limit follows the ping rate."""
    min_segment_pings: int = 1
    """Shorter stretches at sea, between silences and ports, are set aside. The study used 5."""

    def __post_init__(self) -> None:
        convert_fields(self)
        if self.max_gap_hours is not None and not 0 < self.max_gap_hours <= MAX_GAP_HOURS:
            raise InputError(
                f"{Argument('max_gap_hours')} is above 0 and at most {MAX_GAP_HOURS} hours, "
                f"not {self.max_gap_hours:g}."
            )
