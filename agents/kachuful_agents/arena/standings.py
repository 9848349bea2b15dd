"""A tournament's results: the ranking, the cross table, and which bots can be told apart."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from kachuful_agents.arena.intervals import half_width
from kachuful_agents.arena.tally import Evaluation, Tally, truncation_text
from kachuful_env import Rules
from kachuful_env.engine import Floats
from kachuful_env.support import html_table

TOURNAMENT_VERSION = 2
OVERALL_SPAN = "100 points of spread"
"""What margins are counted per, over rule sets whose scorings differ in size."""
_WIN_BOUND = 50
"""How far from 0 an edge in wins can lie."""
_RANKING_HEADINGS = ("rank", "bot", "mean edge")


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
    """Corrected for the number of pairs, as are the intervals of scores."""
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
        opponents = total.players - 1
        sizes = np.flatnonzero(total.hands).tolist()
        by_hand_size = {
            size: float(total.margins[size] / total.hands[size] / opponents) for size in sizes
        }
        by_position = [
            float(margin / hands / opponents) if hands else None
            for margin, hands in zip(total.position_margins, total.position_hands, strict=True)
        ]
        counts = sizes[-1] + 1
        return cls(by_hand_size, by_position, total.tricks_by_bid[:counts, :counts].tolist())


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
    """`[bots, deals]`, with margins per hand as a percentage of their spread."""
    _overall_bound: float = field(repr=False, compare=False)
    """How far from 0 those can lie."""

    @classmethod
    def _of(
        cls,
        bots: Sequence[str],
        rules: Rules,
        seed: int,
        tallies: Mapping[tuple[str, str], Tally],
        by: str,
    ) -> Self:
        table = {pair: tally.result(pair, rules, seed) for pair, tally in tallies.items()}
        edges = {
            (a, b): (table[a, b].deal_leads(by) - table[b, a].deal_leads(by)) / 2 for a, b in table
        }
        scores = np.array([np.mean([edges[a, b] for b in bots if b != a], axis=0) for a in bots])
        bound = _WIN_BOUND if by == "win" else max(cell.deal_bound for cell in table.values())
        ranking = _ranking(bots, scores, bound)
        pairs = math.comb(len(bots), 2)
        pairings = tuple(
            Pairing(
                *pair,
                edge=float(edges[pair].mean()),
                edge_ci95=half_width(edges[pair], pairs, bound),
                told_apart=_clear(edges[pair], pairs, bound),
            )
            for pair in itertools.combinations([standing.bot for standing in ranking], 2)
        )
        breakdowns = {a: Breakdown._of([tallies[a, b] for b in bots if b != a]) for a in bots}
        hands = np.mean([tallies[pair].hands.sum() / table[pair].matches for pair in table])
        scale = 100 / float(hands) / _spread(tallies.values()) if by == "margin" else 1
        return cls(rules, ranking, pairings, table, breakdowns, by, scale * scores, scale * bound)

    @property
    def truncation_text(self) -> str:
        """A sentence on the matches that were cut off, or nothing if none was."""
        cells = self.cross_table.values()
        return truncation_text(sum(c.truncated for c in cells), sum(c.matches for c in cells))

    def to_dict(self) -> dict[str, Any]:
        """The results as plain JSON data."""
        return {
            "rules": self.rules.to_dict(),
            "ranking": list(map(asdict, self.ranking)),
            "pairings": list(map(asdict, self.pairings)),
            "cross_table": [cell.to_dict() for cell in self.cross_table.values()],
            "breakdowns": {bot: asdict(each) for bot, each in self.breakdowns.items()},
        }

    def _repr_html_(self) -> str:
        return self._html(f"{self.rules.players} players")

    def _html(self, title: str) -> str:
        cells = {pair: each.lead_text(self.by) for pair, each in self.cross_table.items()}
        bots = [each.bot for each in self.ranking]
        return html_table(
            f"{title}, in {_unit(self.by, 'match')}. {self.truncation_text}".strip(),
            (*_RANKING_HEADINGS, *(f"among {bot}" for bot in bots)),
            [(*_row(each), *(cells.get((each.bot, bot)) for bot in bots)) for each in self.ranking],
        )


@dataclass(frozen=True)
class Tournament:
    """A round robin for each rule set."""

    bots: tuple[str, ...]
    deals: int
    seed: int
    rounds: tuple[RoundRobin, ...] = field(repr=False)
    by: str

    @property
    def ranking(self) -> tuple[Standing, ...]:
        """Over all the rule sets, weighted equally however large their scores are."""
        scores = np.mean([each._overall_scores for each in self.rounds], axis=0)
        bound = float(np.mean([each._overall_bound for each in self.rounds]))
        return _ranking(self.bots, scores, bound)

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

    def _repr_html_(self) -> str:
        played = f"{self.deals:,} deals from every seat, seed {self.seed}"
        if len(self.rounds) == 1:
            return self.rounds[0]._html(played)
        caption = f"{played}, over all rule sets, in {_unit(self.by, OVERALL_SPAN)}."
        return html_table(caption, _RANKING_HEADINGS, map(_row, self.ranking)) + "".join(
            each._html(f"Rule set {number}") for number, each in enumerate(self.rounds, 1)
        )


def _row(standing: Standing) -> tuple[int, str, str]:
    return standing.rank, standing.bot, f"{standing.score:+.2f} ± {standing.score_ci95:.2f}"


def _unit(by: str, per: str) -> str:
    return "wins per 100 matches" if by == "win" else f"points per {per}"


def _spread(tallies: Collection[Tally]) -> float:
    """The root mean square of a seat's margin in one hand, or 1 if nobody ever had a margin."""
    opponents = next(iter(tallies)).players - 1
    squares = sum(each.squared_margins for each in tallies)
    hands = sum(each.hands.sum() for each in tallies)
    return math.sqrt(squares / hands) / opponents or 1.0


def _clear(differences: Floats, pairs: int, bound: float) -> bool:
    """Whether the 95% interval of their mean leaves out 0, by more than rounding could."""
    return bool(abs(differences.mean()) > half_width(differences, pairs, bound) + 1e-9)


def _ranking(bots: Sequence[str], scores: Floats, bound: float) -> tuple[Standing, ...]:
    """Rank `[bots, deals]` scores, comparing bots deal by deal since they share the deals."""
    pairs = math.comb(len(bots), 2)
    standings = []
    for bot, own in zip(bots, scores, strict=True):
        higher = [other for other in scores if other.mean() > own.mean()]
        rank = 1 + sum(_clear(other - own, pairs, 2 * bound) for other in higher)
        score_ci95 = half_width(own, pairs, bound)
        standings.append(Standing(rank, bot, float(own.mean()), score_ci95))
    return tuple(sorted(standings, key=lambda standing: (standing.rank, -standing.score)))
