"""A strong policy behind a beginner's faults, which travel inside its bot file."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from kachuful_agents.bot_file import OUTPUTS
from kachuful_env.engine import MAX_RANKS, NONE
from kachuful_env.support import KachufulError, choice
from kachuful_train.features import Arrays, Tricks, numbered


class Level(NamedTuple):
    tricks_remembered: int
    """The finished tricks whose cards it can still recall."""
    misjudged: float
    """The share of hands in which it bids one more or one fewer, if that is plausible."""
    plausible: float
    """The least chance of being made that such a bid must have."""


LEVELS = {"medium": Level(1, 0.26, 0.22), "easy": Level(0, 0.65, 0.15)}

_PRIME = 1009
"""Small enough that every step of the hash is exact in float32."""


def read_level(name: object) -> str:
    try:
        return choice(name, LEVELS)
    except KachufulError as error:
        raise KachufulError(f"level: {error}") from None


class Handicapped(nn.Module):
    """`policy`, which must have values, without the standings and with a level's faults."""

    def __init__(self, policy: nn.Module, level: Level) -> None:
        super().__init__()
        self.policy = policy
        self.level = level

    def forward(self, arrays: Arrays) -> dict[str, Tensor]:
        known = {
            "plays": remembered(arrays, self.level.tricks_remembered),
            "scores": arrays["scores"] * 0,
            "hands_left": arrays["hands_left"] * 0 + NONE,
        }
        outputs = self.policy({**arrays, **known})
        bids, cards = (outputs[name] for name in OUTPUTS)
        makes = outputs["makes"][:, : bids.shape[1]]
        plausible = (makes > self.level.plausible).float()
        draw = _hand_hash(arrays) / _PRIME
        errs = (draw < self.level.misjudged).float()
        upwards = (draw < self.level.misjudged / 2).float()
        bids = off_by_one(without(bids, lost_bids(arrays, outputs)), plausible * errs, upwards)
        cards = without(cards, blunders(arrays))
        # The values are left out, since they assume play without faults.
        return dict(zip(OUTPUTS, (bids, cards), strict=True))


def remembered(arrays: Arrays, tricks: int) -> Tensor:
    """`plays` with only the unfinished trick and the `tricks` before it, moved to the front."""
    plays = arrays["plays"].float()
    finished = arrays["tricks"].float().relu().sum(1, keepdim=True)
    forgotten = (finished - tricks).relu() * arrays["players"].float()[:, None]
    places = (plays * 0 + 1).cumsum(1)
    # A place past the end reads the added row of padding.
    sources = (places - 1 + forgotten[:, None]).minimum(places[:, -1:]).long()
    return functional.pad(arrays["plays"], (0, 0, 0, 1), value=NONE).gather(1, sources)


def off_by_one(bids: Tensor, allowed: Tensor, upwards: Tensor) -> Tensor:
    """Swap the likeliest bid's probability with an allowed neighbour's; `upwards` settles which."""
    tops = (bids == bids.amax(1, keepdim=True)).float()
    best = tops * (tops.cumsum(1) < 2).float()
    padded = functional.pad(best, (1, 1))
    above = padded[:, :-2] * allowed
    below = padded[:, 2:] * allowed
    has_above = above.sum(1, keepdim=True)
    has_below = below.sum(1, keepdim=True)
    other = above * (1 - has_below * (1 - upwards)) + below * (1 - has_above * upwards)
    best = best * other.sum(1, keepdim=True)
    high, low = ((bids * each).sum(1, keepdim=True) for each in (best, other))
    return bids * (1 - best - other) + high * other + low * best


def lost_bids(arrays: Arrays, outputs: dict[str, Tensor]) -> Tensor:
    """`[views, counts]`: 1 for a bid that can't be made, unless its miss pays as well."""
    payoff = arrays["payoff"].float()
    made = payoff.gather(2, numbered(payoff[:, :, :1]).long())[:, :, 0]
    makes, points = (outputs[name][:, : payoff.shape[1]] for name in ("makes", "points"))
    return (makes == 0).float() * (points < made).float()


def blunders(arrays: Arrays) -> Tensor:
    """`[views, slots]`: 1 for a card that loses a trick when all are needed, or that is played
    last and takes one too many."""
    tricks = Tricks(arrays)
    wins = tricks.takes_lead()[:, :, 0]
    held = (arrays["hand"].float()[:, :, 0] > NONE).float().sum(1, keepdim=True)
    need = (arrays["bids"] - arrays["tricks"]).float().gather(1, arrays["seat"].long()[:, None])
    is_last = (tricks.in_trick + 1 == tricks.players).float()[:, 0]
    return (need == held).float() * (1 - wins) + (need == 0).float() * is_last * wins


def without(moves: Tensor, unwanted: Tensor) -> Tensor:
    """Unwanted moves keep a trace of their probability, for when no other is legal."""
    weights = moves * (1 - unwanted).clamp(min=1e-20)
    return weights / weights.sum(1, keepdim=True).clamp(min=1e-30)


def _hand_hash(arrays: Arrays) -> Tensor:
    """`[views, 1]`: a number below `_PRIME` from the cards held, the trump and the seat."""
    suit, strength = (arrays["hand"].float() - NONE).unbind(2)
    cards = suit * MAX_RANKS + strength
    place = 97 * (arrays["trump"].float() - NONE) + 389 * arrays["seat"].float()
    return _residue(_residue((cards * cards).sum(1) + place) * 623)[:, None]


def _residue(numbers: Tensor) -> Tensor:
    """Modulo `_PRIME`, in the operations of a portable file."""
    return numbers - ((numbers + 0.5) / _PRIME).floor() * _PRIME
