"""One hand written out whole by the engine, in the sequence form of game theory.

An *information set* is all the positions that the seat to move can't tell apart. A *sequence* is
a move at one, numbered `set * width + move`. A *history* is a deal and all the moves that follow.
Set 0 is a stand-in, whose sequence 0 means that a seat has made no choice yet.
"""

import itertools
import math

import numpy as np

from kachuful_agents.bots import position_key, rules_key
from kachuful_env import KachufulError, Match, Rules, ViewBatch
from kachuful_env.engine import (
    NONE,
    TABLE,
    Bools,
    Ints,
    Records,
    TableRecord,
    apply_through_forced,
    copy_hand,
    copy_public,
    fill_view,
    is_played_out,
    kernel,
    legal_moves,
    lowest_bit,
    open_hand,
    points,
    subkernel,
    suit_of,
)
from kachuful_env.matches import table_record
from kachuful_env.views import blank_views

MAX_RESULTS = 80_000_000
"""Histories times seats. Each takes 8 bytes."""

_SAMPLED_DEALS = 100


class Tree:
    """Every history of a match of one hand. Seat 0 bids first, and the last seat deals."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.width = max(rules.hand_sizes) + 1
        self._opening = _opening(rules)
        self._deals = _all_deals(rules, self._opening)
        require_one_hand(rules)

        count = _count(rules, self._opening, self._deals, MAX_RESULTS // rules.players)
        self.ends = np.empty((count, rules.players), np.int32)
        """By history and seat: the seat's last sequence."""
        self.margins = np.empty((count, rules.players), np.int32)
        """Likewise, its margin times the number of its rivals, which is a whole number."""
        self.unit = 1 / (len(self._deals) * (rules.players - 1))
        """What turns a sum of those into an expected margin."""

        _, sets = _walk(self._opening, self._deals, count, self.ends, self.margins)
        self.keys, self.seats, self.parents, moves, *route = sets.T.copy()
        self.legal: Bools = moves[:, None] >> np.arange(self.width) & 1 == 1
        self._routes = np.stack(route, axis=1)

    @property
    def deals(self) -> int:
        return len(self._deals)

    def views(self, sets: Ints) -> ViewBatch:
        """The view at each of these information sets."""
        views = blank_views(len(sets))
        _fill_views(self._opening, self._deals, self._routes[sets], views)
        return ViewBatch([self.rules], views)


def require_one_hand(rules: Rules) -> None:
    if len(rules.hand_sizes) > 1 or rules.target_score:
        raise KachufulError(
            "this needs a match of one hand: give a schedule of one size, "
            f'such as "[{max(rules.hand_sizes)}]", and no target_score'
        )


def _opening(rules: Rules) -> Records:
    """The table before the first bid of the largest hand."""
    largest = Rules.model_validate(rules.to_dict() | {"schedule": [max(rules.hand_sizes)]})
    table = table_record(Match(largest, seed=0)).copy()
    table["dealer"] = rules.players - 1
    table["nonce"] = 0
    return table


def _all_deals(rules: Rules, opening: Records) -> Ints:
    """A row for each: every seat's cards in order, and last any card that is turned up."""
    (table,) = opening
    deck = np.array(rules.deck.cards, np.int16)
    sizes = [int(table["hand_size"])] * rules.players + [1] * int(table["turned_up"] != NONE)
    count = math.prod(math.comb(len(deck) - sum(sizes[:at]), n) for at, n in enumerate(sizes))
    if count * rules.players * (sizes[0] + 1) ** (rules.players - 1) > MAX_RESULTS:
        raise _too_large(rules, count)

    places = np.empty((1, 0), np.int16)
    for size in sizes:
        hands = np.array(list(itertools.combinations(range(len(deck)), size)), np.int16)
        taken = np.zeros((len(places), len(deck)), np.bool_)
        np.put_along_axis(taken, places, True, axis=1)
        earlier, hand = np.nonzero(~taken[:, hands].any(axis=2))
        places = np.hstack([places[earlier], hands[hand]])
    deals: Ints = deck[places]
    return deals


def _count(rules: Rules, opening: Records, deals: Ints, limit: int) -> int:
    """The number of histories. A few deals are counted first, so that a refusal is quick."""
    nowhere = np.empty((0, rules.players), np.int32)
    sample = deals[np.random.default_rng(0).integers(len(deals), size=_SAMPLED_DEALS)]
    for counted, most in ((sample, 2 * limit * len(sample) // len(deals)), (deals, limit)):
        count, _ = _walk(opening, counted, most, nowhere, nowhere)
        if count > most:
            raise _too_large(rules, len(deals))
    return count


def _too_large(rules: Rules, deals: int) -> KachufulError:
    count = f"{deals:,}" if deals < 10**12 else f"10^{len(str(deals)) - 1} or more"
    return KachufulError(
        f"the game is too large for exact results: its {count} deals have more than "
        f"{MAX_RESULTS // rules.players:,} ways to be played. Make it smaller with suits, ranks "
        "and schedule, or get a lower bound from `kachuful exploit`"
    )


@subkernel
def _deal(opening: TableRecord, cards: Ints, table: TableRecord) -> None:
    copy_public(opening, table)
    open_hand(table)
    for place in range(table.players * table.hand_size):
        table.hands[place // table.hand_size, place % table.hand_size] = cards[place]
    if table.turned_up != NONE:
        table.turned_up = cards[-1]
        table.trump = suit_of(cards[-1])


@kernel
def _walk(
    openings: Records, deals: Ints, limit: int, ends: Ints, margins: Ints
) -> tuple[int, Ints]:
    """Count the histories, as far as `limit + 1`; and if `ends` has room, write them out.

    Each information set gets a row, after that of its seat's previous choice: its key, its seat,
    that previous sequence, a bit for each legal move, and a route to it. A route is a deal, a
    count of moves, and those moves as the digits of one number.
    """
    opening = openings[0]
    players = opening.players
    width = opening.hand_size + 1
    game = rules_key(opening)
    rows = [(0, NONE, 0, 0, 0, 0, 0)]
    numbers = {0: 0}

    # By depth, along the line of play that is being followed:
    tables = np.empty(players * width + 1, TABLE)
    untried = np.empty(len(tables), np.int64)
    sets = np.zeros(len(tables), np.int64)
    digits = np.zeros(len(tables), np.int64)
    latest = np.zeros((len(tables), players), np.int64)

    count = 0
    for deal in range(len(deals)):
        _deal(opening, deals[deal], tables[0])
        untried[0] = NONE
        depth = 0
        while depth >= 0 and count <= limit:
            table = tables[depth]
            seat = int(table.turn)
            if is_played_out(table):
                if len(ends):
                    _record(table, latest[depth], ends[count], margins[count])
                count += 1
                untried[depth] = 0
            elif untried[depth] == NONE:
                untried[depth] = legal_moves(table, table.hands[seat])
                key = position_key(table, table.hands[seat], game) if len(ends) else 0
                if key not in numbers:
                    numbers[key] = len(rows)
                    parent = latest[depth, seat]
                    rows.append((key, seat, parent, untried[depth], deal, depth, digits[depth]))
                sets[depth] = numbers[key]
            if not untried[depth]:
                depth -= 1
                continue

            move = lowest_bit(untried[depth])
            untried[depth] ^= 1 << move
            copy_hand(table, tables[depth + 1])
            apply_through_forced(tables[depth + 1], move)
            for other in range(players):
                latest[depth + 1, other] = latest[depth, other]
            latest[depth + 1, seat] = sets[depth] * width + move
            digits[depth + 1] = digits[depth] + move * width**depth
            depth += 1
            untried[depth] = NONE
    return count, np.array(rows)


@subkernel
def _record(table: TableRecord, latest: Ints, ends: Ints, margins: Ints) -> None:
    total = 0
    for seat in range(table.players):
        margins[seat] = points(table, table.bids[seat], table.tricks[seat])
        total += margins[seat]
    for seat in range(table.players):
        margins[seat] = margins[seat] * table.players - total
        ends[seat] = latest[seat]


@kernel
def _fill_views(openings: Records, deals: Ints, routes: Ints, views: Records) -> None:
    tables = np.empty(1, TABLE)
    for row in range(len(routes)):
        table = tables[0]
        _deal(openings[0], deals[routes[row, 0]], table)
        digits = routes[row, 2]
        for _ in range(routes[row, 1]):
            digits, move = divmod(digits, table.hand_size + 1)
            apply_through_forced(table, move)
        fill_view(table, table.turn, views[row])
