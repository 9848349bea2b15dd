"""Decks, and cards as text."""

import functools
from dataclasses import dataclass

from kachuful_env.engine import SUIT_SHIFT
from kachuful_env.support import KachufulError, quoted

SUIT_LETTERS = {
    "spades": "S",
    "diamonds": "D",
    "clubs": "C",
    "hearts": "H",
    "stars": "St",
    "moons": "Mo",
    "crowns": "Cr",
    "towers": "To",
}
BASE_SUITS = tuple(SUIT_LETTERS)[:4]
EXTRA_SUITS = tuple(SUIT_LETTERS)[4:]

# Phones add a variation selector after a suit symbol to make it an emoji.
_SYMBOLS = str.maketrans("♠♦♣♥♤♢♧♡", "SDCHSDCH", " \t\ufe0e\ufe0f")


@functools.lru_cache(maxsize=256)
def natural_ranks(lowest_number: int, highest_number: int) -> tuple[str, ...]:
    """The ranks of a deck in their usual order, low to high."""
    return (*map(str, range(lowest_number, highest_number + 1)), "J", "Q", "K", "A")


def read_rank(text: object) -> str:
    """Spell a rank as the deck does."""
    rank = str(text).strip().upper()
    return "10" if rank == "T" else rank


@dataclass(frozen=True)
class Deck:
    """The cards in play: `copies` of each rank (listed low to high) in each suit."""

    suits: tuple[str, ...]
    ranks: tuple[str, ...]
    copies: int

    def __len__(self) -> int:
        return len(self.suits) * len(self.ranks) * self.copies

    @property
    def cards(self) -> list[int]:
        """The engine's number of every card, in order, once for each copy."""
        return [card for card in self._names for _ in range(self.copies)]

    def name(self, card: int) -> str:
        """The text of one of the engine's cards."""
        return self._names[card]

    def card(self, text: object) -> int:
        """The engine's card for a text in any letter case, with `T` for 10 or a suit symbol."""
        if isinstance(text, str):
            if text in self._numbers:
                return self._numbers[text]
            tidy = text.strip().translate(_SYMBOLS).upper()
            card = self._numbers.get("10" + tidy[1:] if tidy.startswith("T") else tidy)
            if card is not None:
                return card
        letters = ", ".join(SUIT_LETTERS[suit] for suit in self.suits)
        raise KachufulError(
            f"{quoted(text)} is not a card of this deck; "
            f"write a rank ({', '.join(self.ranks)}) and then a suit ({letters})"
        )

    def split(self, text: str) -> tuple[str, str]:
        """A card's rank and the name of its suit: `("10", "diamonds")` for `10D`."""
        suit, strength = divmod(self.card(text), 1 << SUIT_SHIFT)
        return self.ranks[strength], self.suits[suit]

    @functools.cached_property
    def _names(self) -> dict[int, str]:
        return {
            index << SUIT_SHIFT | strength: rank + SUIT_LETTERS[suit]
            for index, suit in enumerate(self.suits)
            for strength, rank in enumerate(self.ranks)
        }

    @functools.cached_property
    def _numbers(self) -> dict[str, int]:
        return {name.upper(): card for card, name in self._names.items()}
