"""What a hand is worth: house scoring, and the named scorings that are instances of it."""

from typing import Annotated

from pydantic import Field

from kachuful_env.support import Settings, Whole

_RANGE = Field(ge=-10_000, le=10_000)
_Points = Annotated[Whole, _RANGE]


class Scoring(Settings):
    """The terms of a scoring, each 0 if left out."""

    per_trick: _Points = 0
    """For each trick taken, whatever was bid."""
    made: _Points = 0
    """For a made bid."""
    per_bid: _Points = 0
    """Times the bid, for a made bid."""
    zero_bid: Annotated[Whole | None, _RANGE] = None
    """For a made bid of 0, in place of `made`."""
    per_miss: _Points = 0
    """Taken off for each trick between a missed bid and the tricks taken."""

    @property
    def made_zero(self) -> int:
        """What a made bid of 0 is worth."""
        return self.made if self.zero_bid is None else self.zero_bid


SCORINGS = {
    "eleven_times_bid": Scoring(per_bid=11, zero_bid=10),
    "ten_plus_bid": Scoring(made=10, per_bid=1),
    "tricks_plus_ten": Scoring(per_trick=1, made=10),
    "ten_times_bid": Scoring(per_bid=10, zero_bid=10),
}
