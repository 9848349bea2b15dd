"""A tournament's results: the ranking, the cross table, and which bots can be told apart."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from kachuful_agents.arena.intervals import half_width
from kachuful_agents.arena.tally import Evaluation, Tally
from kachuful_env import Rules
from kachuful_env.engine import Floats

TOURNAMENT_VERSION = 1


@dataclass(frozen=True)
class Standing:
    """A bot's line in a ranking."""

    rank: int
    """One more than the number of bots that are clearly above it, so places can be shared."""
    bot: str
    score: float
    """Its mean edge over the other bots."""
    score_ci95: float


@dataclass(frozen=True)
class Pairing:
    """Two bots head to head."""

    bot: str
    opponent: str
    edge: float
    """Half of: `bot`'s lead among copies of `opponent`, less `opponent`'s among copies of it."""
    edge_ci95: float
    told_apart: bool


@dataclass(frozen=True)
class Breakdown:
    """Where a bot's margin per hand came from, over all of its opponents."""

    by_hand_size: dict[int, float]
    by_position: list[float | None]
    """From the first to bid to the dealer."""
    tricks_by_bid: list[list[int]]
    """How many hands it made each bid, and then took each number of tricks."""

    @classmethod
    def _of(cls, tallies: Sequence[Tally]) -> Self:
        total = Tally(tallies[0].players)
        for tally in tallies:
            total += tally
        opponents, sizes = total.players - 1, np.flatnonzero(total.hands).tolist()
        return cls(
            {size: float(total.margins[size] / total.hands[size] / opponents) for size in sizes},
            [
                float(margin / hands / opponents) if hands else None
                for margin, hands in zip(total.position_margins, total.position_hands, strict=True)
            ],
            total.outcomes[: sizes[-1] + 1, : sizes[-1] + 1].tolist(),
        )


@dataclass(frozen=True)
class RoundRobin:
    """Each bot against each under one rule set, in points per match or wins per 100 matches."""

    rules: Rules
    ranking: tuple[Standing, ...]
    pairings: tuple[Pairing, ...]
    cross_table: dict[tuple[str, str], Evaluation]
    """By the bot that sat alone, and the bot in the other seats."""
    breakdowns: dict[str, Breakdown]
    by: str
    """What the scores and edges measure: `margin` or `win`."""
    _overall_scores: Floats = field(repr=False, compare=False)
    """`[bots, deals]`, with margins per hand, as matches differ in length."""

    @classmethod
    def _of(
        cls,
        bots: Sequence[str],
        rules: Rules,
        seed: int,
        tallies: Mapping[tuple[str, str], Tally],
        by: str,
    ) -> Self:
        table = {pair: tally.result(*pair, rules, seed) for pair, tally in tallies.items()}
        edges = {
            (a, b): (table[a, b].deal_leads(by) - table[b, a].deal_leads(by)) / 2 for a, b in table
        }
        scores = np.array([np.mean([edges[a, b] for b in bots if b != a], axis=0) for a in bots])
        ranking = _ranking(bots, scores)
        pairings = tuple(
            Pairing(*pair, float(edges[pair].mean()), half_width(edges[pair]), _clear(edges[pair]))
            for pair in itertools.combinations([standing.bot for standing in ranking], 2)
        )
        breakdowns = {a: Breakdown._of([tallies[a, b] for b in bots if b != a]) for a in bots}
        hands = np.mean([tallies[pair].hands.sum() / table[pair].matches for pair in table])
        overall = scores / hands if by == "margin" else scores
        return cls(rules, ranking, pairings, table, breakdowns, by, overall)

    def to_dict(self) -> dict[str, Any]:
        """The results as plain JSON data."""
        return {
            "rules": self.rules.to_dict(),
            "ranking": list(map(asdict, self.ranking)),
            "pairings": list(map(asdict, self.pairings)),
            "cross_table": [cell.to_dict() for cell in self.cross_table.values()],
            "breakdowns": {bot: asdict(each) for bot, each in self.breakdowns.items()},
        }


@dataclass(frozen=True)
class Tournament:
    """A round robin for each rule set."""

    bots: tuple[str, ...]
    deals: int
    seed: int
    rounds: tuple[RoundRobin, ...]
    by: str = "margin"

    @property
    def ranking(self) -> tuple[Standing, ...]:
        """Over all the rule sets, weighted equally; in points per hand, or wins per 100 matches."""
        return _ranking(self.bots, np.mean([each._overall_scores for each in self.rounds], axis=0))

    def to_dict(self) -> dict[str, Any]:
        """The results as plain JSON data."""
        return {
            "version": TOURNAMENT_VERSION,
            "bots": list(self.bots),
            "deals": self.deals,
            "seed": self.seed,
            "by": self.by,
            "ranking": list(map(asdict, self.ranking)),
            "rounds": [each.to_dict() for each in self.rounds],
        }


def _clear(differences: Floats) -> bool:
    """Whether the 95% interval of their mean leaves out 0, by more than rounding could."""
    return bool(abs(differences.mean()) > half_width(differences) + 1e-9)


def _ranking(bots: Sequence[str], scores: Floats) -> tuple[Standing, ...]:
    """Rank `[bots, deals]` scores, comparing bots deal by deal since they share the deals."""
    standings = [
        Standing(
            1 + sum(bool(other.mean() > own.mean()) and _clear(other - own) for other in scores),
            bot,
            float(own.mean()),
            half_width(own),
        )
        for bot, own in zip(bots, scores, strict=True)
    ]
    return tuple(sorted(standings, key=lambda standing: (standing.rank, -standing.score)))
