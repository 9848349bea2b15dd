"""A hand as people speak of it: its deal, and its line on the score sheet."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from kachuful_env.engine import NONE, SUIT_SHIFT, Records
from kachuful_env.rules import Deck
from kachuful_env.support import KachufulError, counted, quoted, times, whole_between


@dataclass(frozen=True)
class Deal:
    """What chance decided in one hand."""

    dealer: int
    hands: tuple[tuple[str, ...], ...]
    """Each seat's cards as dealt."""
    turned_up: str | None = None


@dataclass(frozen=True)
class Trick:
    """A finished trick."""

    plays: tuple[tuple[int, str], ...]
    """Seats and their cards, from the lead."""
    winner: int


@dataclass(frozen=True)
class Hand:
    """One hand, finished or not. It holds every seat's cards, so it is not for players' eyes."""

    number: int
    """Counted from 0."""
    size: int
    trump: str | None
    deal: Deal
    bids: tuple[int | None, ...]
    plays: tuple[tuple[int, str], ...]
    """Seats and their cards, in order."""
    tricks: tuple[Trick, ...]
    taken: tuple[int, ...]
    """How many tricks each seat has won."""
    points: tuple[int, ...] | None
    """None until the hand is played out."""

    @property
    def bidding_order(self) -> list[int]:
        """The seats as they bid, the dealer last."""
        players = len(self.bids)
        return [(self.deal.dealer + 1 + place) % players for place in range(players)]

    @classmethod
    def _of(cls, record: Records, deck: Deck) -> Self:
        table = record[0]
        players, size, count = (int(table[f]) for f in ("players", "hand_size", "play_count"))
        seats = table["play_seats"][:count].tolist()
        cards = table["plays"][:count].tolist()
        plays = tuple(zip(seats, map(deck.name, cards), strict=True))
        dealt = [table["hands"][seat, : table["held"][seat]].tolist() for seat in range(players)]
        for seat, card in zip(seats, cards, strict=True):
            dealt[seat].append(card)
        # Whoever moves after a trick has won it.
        movers = [*seats, int(table["turn"])]
        return cls(
            number=int(table["hand_number"]),
            size=size,
            trump=None if table["trump"] == NONE else deck.suits[table["trump"]],
            deal=Deal(
                dealer=int(table["dealer"]),
                hands=tuple(tuple(map(deck.name, sorted(hand))) for hand in dealt),
                turned_up=None if table["turned_up"] == NONE else deck.name(table["turned_up"]),
            ),
            bids=tuple(None if bid == NONE else bid for bid in table["bids"][:players].tolist()),
            plays=plays,
            tricks=tuple(
                Trick(plays[end - players : end], movers[end])
                for end in range(players, count + 1, players)
            ),
            taken=tuple(table["tricks"][:players].tolist()),
            points=tuple(table["points"][:players].tolist()) if count == players * size else None,
        )


def lay_out(deal: Deal, record: Records, deck: Deck) -> None:
    """Replace the cards just dealt at a table with those of `deal`, if the rules allow them."""
    if not isinstance(deal, Deal):
        raise KachufulError(f"must be a Deal, not {quoted(deal)}")
    table = record[0]
    players, size, number = (int(table[f]) for f in ("players", "hand_size", "hand_number"))
    dealer = whole_between("the dealer", deal.dealer, 0, players - 1)
    if number > 0 and dealer != table["dealer"]:
        raise KachufulError(f"the deal passes to seat {table['dealer']}, not to seat {dealer}")
    if len(deal.hands) != players or any(len(hand) != size for hand in deal.hands):
        raise KachufulError(f"this hand deals {counted(size, 'card')} to each of {players} seats")
    turns_up = bool(table["turn_up"]) and players * size < len(deck)
    if (deal.turned_up is None) == turns_up:
        raise KachufulError(f"these rules turn up {'a' if turns_up else 'no'} card in this hand")
    hands = [sorted(map(deck.card, hand)) for hand in deal.hands]
    shown = [] if deal.turned_up is None else [deck.card(deal.turned_up)]
    card, count = Counter(card for cards in [*hands, shown] for card in cards).most_common(1)[0]
    if count > deck.copies:
        raise KachufulError(
            f"{deck.name(card)} is dealt {times(count)}, but the deck has only {deck.copies}"
        )

    table["hands"][:players, :size] = hands
    table["dealer"] = dealer
    table["turn"] = (dealer + 1) % players
    table["first_dealer"] = (dealer - number) % players
    if shown:
        table["turned_up"] = shown[0]
        table["trump"] = shown[0] >> SUIT_SHIFT
