"""What duplicate matches add up to."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from typing import Any, Self

import numpy as np

from kachuful_agents.arena.hand_numbers import HandNumberResult, HandSums
from kachuful_agents.arena.intervals import half_width, share_interval, win_lead_text
from kachuful_agents.arena.line_up import MEASURED
from kachuful_env import BatchEnv, Rules, Step
from kachuful_env.engine import MAX_HAND, Floats, Ints
from kachuful_env.rules import payoffs
from kachuful_env.support import KachufulError, choice, html_table

MEASURES = ("margin", "win")
"""What bots can be ranked by: points per match, or the share of matches won."""


def read_measure(by: object) -> str:
    try:
        return choice(by, MEASURES)
    except KachufulError as error:
        raise KachufulError(f"by: {error}") from None


def truncation_text(truncated: int, matches: int) -> str:
    if not truncated:
        return ""
    return (
        f"{truncated:,} of {matches:,} matches were cut off short of the target score, "
        "and nobody won those."
    )


@dataclass(frozen=True)
class HandSizeResult:
    """How the hands of one size went."""

    hand_size: int
    margin_per_hand: float
    bids_made: float
    opponent_bids_made: float


@dataclass(frozen=True)
class LineUpResult:
    """How one bot of a line-up did, for each seat that it held."""

    bot: str
    margin: float
    """Points per match, less the opponents' mean."""
    margin_ci95: float
    """The half-width of its 95% interval, over deals."""
    win_share: float
    """A win shared by k seats counts 1/k."""
    win_share_ci95: float
    """How far its 95% interval reaches, on the longer side."""
    win_share_low: float
    win_share_high: float
    """The ends of that interval."""

    @property
    def win_share_text(self) -> str:
        """With ± if that stays within 0% and 100%, and otherwise with the interval's ends."""
        share = self.win_share
        if self.win_share_ci95 <= min(share, 1 - share):
            return f"{share:.1%} ± {self.win_share_ci95:.1%}"
        return f"{share:.1%} ({self.win_share_low:.1%} to {self.win_share_high:.1%})"


@dataclass(frozen=True)
class Evaluation(LineUpResult):
    """The result of a duplicate evaluation, from the side of `bot`."""

    opponent: str
    rules: Rules
    seed: int
    deals: int
    matches: int
    """`deals` times the seats."""
    truncated: int
    """The matches that were cut off short of a target score, which nobody won."""
    margin_per_hand: float
    bids_made: float
    opponent_bids_made: float
    by_hand_size: tuple[HandSizeResult, ...] = field(repr=False)
    deal_margins: Floats = field(repr=False, compare=False)
    """The margin on each deal, to compare two evaluations of one seed deal by deal."""
    deal_wins: Floats = field(repr=False, compare=False)
    """The share of wins on each deal, likewise."""
    deal_finishes: Floats = field(repr=False, compare=False)
    """The share of each deal's matches that had a winner."""
    deal_bound: float = field(repr=False, compare=False)
    """How far from 0 the margin on a deal can lie; 0 for a bot against itself."""
    line_up: tuple[LineUpResult, ...]
    """Against several opponents: `bot`, and then each of them, on the deals in which it sat."""
    by_hand_number: tuple[HandNumberResult, ...] = field(repr=False)
    deal_hand_margins: Floats = field(repr=False, compare=False)
    """`[deals, hands]`: the margin in each hand of each deal; NaN if no replay got that far."""

    def deal_leads(self, by: str) -> Floats:
        """On each deal, the margin; or by `win`, the wins per 100 matches above an even share."""
        if read_measure(by) == "margin":
            return self.deal_margins
        even = self.deal_finishes / self.rules.players
        # Rounded, so that an even share is exactly 0 however many seats tie.
        return np.round(100 * (self.deal_wins - even), 10) + 0

    def lead_interval(self, by: str) -> tuple[float, float]:
        """The ends of the 95% interval for the mean of `deal_leads`."""
        if read_measure(by) == "margin":
            return self.margin - self.margin_ci95, self.margin + self.margin_ci95
        even = 1 / self.rules.players
        low, high = _share_ends(even + self.deal_leads(by) / 100, self.deal_bound)
        return round(100 * (low - even), 10), round(100 * (high - even), 10)

    def lead(self, by: str) -> tuple[float, float]:
        """The mean of `deal_leads`, and how far its 95% interval reaches on the longer side."""
        if read_measure(by) == "margin":
            return self.margin, self.margin_ci95
        lead = float(self.deal_leads(by).mean())
        low, high = self.lead_interval(by)
        return lead, max(lead - low, high - lead)

    def lead_text(self, by: str) -> str:
        """With ± unless that would pass what a share can be, and then with the interval's ends."""
        lead, reach = self.lead(by)
        if read_measure(by) == "margin":
            return f"{lead:+.2f} ± {reach:.2f}"
        if self.truncated == self.matches:
            return "no winner"
        return win_lead_text(lead, *self.lead_interval(by), self.rules.players)

    @property
    def truncation_text(self) -> str:
        """A sentence on the matches that were cut off, or nothing if none was."""
        return truncation_text(self.truncated, self.matches)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON data."""
        figures = {
            name: value for name, value in vars(self).items() if not name.startswith("deal_")
        }
        if line_up := figures.pop("line_up"):
            figures["line_up"] = list(map(asdict, line_up))
        return figures | {
            "rules": self.rules.to_dict(),
            "by_hand_size": list(map(asdict, self.by_hand_size)),
            "by_hand_number": list(map(asdict, self.by_hand_number)),
        }

    def _repr_html_(self) -> str:
        bots = self.line_up or (self,)
        overall = html_table(
            f"Against {self.opponent}, on {self.deals:,} deals from each of {self.rules.players} "
            f"seats, seed {self.seed}; ± is the 95% interval. {self.truncation_text}".strip(),
            ("bot", "margin, points per match", "share of wins"),
            [
                (
                    each.bot,
                    f"{each.margin:+.2f} ± {each.margin_ci95:.2f}",
                    each.win_share_text,
                )
                for each in bots
            ],
        )
        by_size = html_table(
            "By the size of the hand.",
            ("cards", "margin per hand", "bids made", "by opponents"),
            [
                (size, f"{per_hand:+.2f}", f"{made:.0%}", f"{theirs:.0%}")
                for size, per_hand, made, theirs in map(astuple, self.by_hand_size)
            ],
        )
        by_number = html_table(
            "By the number of the hand.",
            ("hand", "cards", "matches", "margin"),
            [
                (number, size, f"{matches:,}", f"{margin:+.2f} ± {ci95:.2f}")
                for number, size, matches, margin, ci95 in map(astuple, self.by_hand_number)
            ],
        )
        return overall + by_size + by_number


class Tally:
    """Sums over matches. Margins are kept whole, times the opponents, so that ties are exact."""

    def __init__(self, players: int) -> None:
        self.players = players
        self.hands, self.margins, self.made, self.opponents_made = np.zeros((4, MAX_HAND + 1))
        self.squared_margins = 0.0  # over hands
        self.position_hands, self.position_margins = np.zeros((2, players))
        self.tricks_by_bid = np.zeros((MAX_HAND + 1, MAX_HAND + 1), np.int64)
        self.deal_margins: list[Floats] = []  # these two are `[deals, bots]`; NaN if it sat out
        self.deal_wins: list[Floats] = []
        self.deal_finishes: list[Floats] = []
        self.hand_sums: list[HandSums] = []

    def add_hands(self, step: Step, seats: Ints, dealers: Ints) -> Floats:
        """Take in the hands that a step ended, and return the margins of `seats` in them."""
        ended = np.flatnonzero(step.hand_size)
        own = (np.arange(len(ended)), seats[ended])
        points = step.rewards[ended]
        made = step.bids[ended] == step.tricks[ended]
        sizes = step.hand_size[ended]
        positions = (seats - dealers - 1)[ended] % self.players
        margins: Floats = points[own] * self.players - points.sum(axis=1)
        self.squared_margins += float(margins @ margins)
        np.add.at(self.hands, sizes, 1)
        np.add.at(self.margins, sizes, margins)
        np.add.at(self.made, sizes, made[own])
        np.add.at(self.opponents_made, sizes, made.sum(axis=1) - made[own])
        np.add.at(self.position_hands, positions, 1)
        np.add.at(self.position_margins, positions, margins)
        np.add.at(self.tricks_by_bid, (step.bids[ended][own], step.tricks[ended][own]), 1)
        return margins

    def add_matches(self, env: BatchEnv, places: Ints, bots: int) -> None:
        scores = env.scores
        margins = scores * self.players - scores.sum(axis=1, keepdims=True)
        winners = scores == scores.max(axis=1, keepdims=True)
        wins = winners / winners.sum(axis=1, keepdims=True) * ~env.truncated[:, None]
        self.deal_finishes.append(1 - env.truncated.reshape(-1, self.players).mean(axis=1))
        # By deal, then by bot, then by the seats of all the deal's replays.
        held = places.reshape(-1, 1, self.players**2) == np.arange(bots)[:, None]
        seats = held.sum(axis=2) // self.players
        for sums, by_seat in ((self.deal_margins, margins), (self.deal_wins, wins)):
            totals = (by_seat.reshape(len(held), 1, -1) * held).sum(axis=2)
            sums.append(totals / np.where(seats, seats, np.nan))

    def __iadd__(self, later: Self) -> Self:
        """Take in the sums of more matches, and list their deals after these."""
        for name in vars(self).keys() - {"players"}:
            vars(self)[name] += getattr(later, name)
        return self

    def result(
        self, bots: Sequence[str], rules: Rules, seed: int, itself: bool = False
    ) -> Evaluation:
        """With `itself`, one bot held every seat. If no deal gave it a margin, that is exact."""
        opponents = self.players - 1
        hands = self.hands.sum()
        margins = np.concatenate(self.deal_margins).T
        wins = np.concatenate(self.deal_wins).T / self.players
        finishes = np.concatenate(self.deal_finishes)
        sizes = np.flatnonzero(self.hands).tolist()
        widest = sum(self.hands[size] * np.ptp(payoffs(rules, size)) for size in sizes)
        bound = (
            0.0 if itself and not margins.any() else float(widest / margins.shape[1] / self.players)
        )
        hand_sums = HandSums.joined(self.hand_sums)
        sat = ~np.isnan(margins)
        divisor = self.players * opponents
        line_up = tuple(
            _line(bot, margins[place, sat[place]], wins[place, sat[place]], divisor, bound)
            for place, bot in enumerate(bots)
            if sat[place].any()
        )
        return Evaluation(
            **asdict(line_up[MEASURED]),
            opponent=", ".join(bots[1:]),
            line_up=line_up if len(bots) > 2 else (),
            rules=rules,
            seed=seed,
            deals=margins.shape[1],
            matches=margins.shape[1] * self.players,
            truncated=round((1 - finishes).sum() * self.players),
            margin_per_hand=float(self.margins.sum() / hands / opponents),
            bids_made=float(self.made.sum() / hands),
            opponent_bids_made=float(self.opponents_made.sum() / hands / opponents),
            deal_margins=margins[MEASURED] / self.players / opponents,
            deal_wins=wins[MEASURED],
            deal_finishes=finishes,
            deal_bound=bound,
            deal_hand_margins=hand_sums.deal_margins(rules),
            by_hand_number=hand_sums.results(rules, itself),
            by_hand_size=tuple(
                HandSizeResult(
                    hand_size=size,
                    margin_per_hand=float(self.margins[size] / count / opponents),
                    bids_made=float(self.made[size] / count),
                    opponent_bids_made=float(self.opponents_made[size] / count / opponents),
                )
                for size, count in enumerate(self.hands)
                if count
            ),
        )


def _line(
    bot: str, whole_margins: Floats, wins: Floats, divisor: int, bound: float
) -> LineUpResult:
    share = float(wins.mean())
    low, high = _share_ends(wins, bound)
    return LineUpResult(
        bot=bot,
        margin=float(whole_margins.mean() / divisor),
        margin_ci95=half_width(whole_margins, bound=bound * divisor) / divisor,
        win_share=share,
        win_share_ci95=max(share - low, high - share),
        win_share_low=low,
        win_share_high=high,
    )


def _share_ends(shares: Floats, bound: float) -> tuple[float, float]:
    """Where no margin is possible, the share is exact."""
    if not bound and np.ptp(shares) < 1e-9:
        return float(shares.mean()), float(shares.mean())
    return share_interval(shares)
