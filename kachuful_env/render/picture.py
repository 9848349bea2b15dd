"""A match as a picture of a card table, with every hand face up."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from kachuful_env.matches import Match
from kachuful_env.render.sprites import (
    CARD_SHAPE,
    GOLD,
    PAPER,
    card_sprite,
    font,
    plate,
    suit_sprite,
)
from kachuful_env.support import counted

WIDTH = 1280
HEIGHT = 800
"""Multiples of 16, which video encoders take without rescaling."""

_RIM = 26
_GAP = 6
_ROW_HEIGHT = 146
_HEADING = 48
"""The part of a seat's plate above its cards."""

_ROOMY = 8
"""Up to this many players, each side of the table has one seat, and played cards are large."""

_PALE = "#b9dcc6"
_RED = "#ff9f8f"


class _Place(NamedTuple):
    """The centre and size of a seat's plate, and the centre of the card that it plays."""

    x: float
    y: float
    width: int
    height: int
    card_x: float
    card_y: float


def render_picture(match: Match) -> NDArray[np.uint8]:
    """The table as a spectator sees it, as `[HEIGHT, WIDTH, 3]` RGB."""
    picture = _Picture(match)
    for seat in range(match.rules.players):
        picture.draw_seat(seat)
    picture.draw_trick()
    picture.draw_centre()
    return np.array(picture.image)


@functools.cache
def _felt() -> Image.Image:
    """Green cloth, lit from above, in a wooden rim."""
    y, x = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    light = 1 - 0.24 * (x**2 + y**2)
    cloth = Image.fromarray((light[..., None] * (30, 122, 78)).astype(np.uint8))
    table = Image.new("RGB", (WIDTH, HEIGHT), "#5b3a21")
    for inset, surface in (11, Image.new("RGB", table.size, "#38220f")), (15, cloth):
        mask = Image.new("L", (2 * WIDTH, 2 * HEIGHT))
        box = (2 * inset, 2 * inset, 2 * (WIDTH - inset), 2 * (HEIGHT - inset))
        ImageDraw.Draw(mask).rounded_rectangle(box, 2 * (40 - inset), 255)
        table.paste(surface, mask=mask.reduce(2))
    return table


@functools.cache
def _places(players: int, largest_hand: int) -> list[_Place]:
    """Where the seats are: clockwise along the four sides, from seat 0 at the bottom."""
    per_side = 0 if players == 2 else max(1, (players - 1) // 4)
    bottom = max(1, (players - 2 * per_side) // 2)
    top = players - 2 * per_side - bottom
    roomy = players <= _ROOMY
    row_width = min((WIDTH - 2 * _RIM) // max(bottom, top) - _GAP, max(240, 62 * largest_hand + 14))
    side_width = min(row_width, 330 if roomy else 240)
    side_span = HEIGHT - 2 * (_RIM + _ROW_HEIGHT) - _GAP
    side_height = min(
        side_span // max(per_side, 1) - _GAP, _ROW_HEIGHT + 84 * min(2, (largest_hand - 1) // 5)
    )

    def row(count: int, sign: int) -> list[_Place]:
        y = sign * (HEIGHT - 2 * _RIM - _ROW_HEIGHT) / 2
        xs = [-sign * (i - (count - 1) / 2) * (WIDTH - 2 * _RIM) / count for i in range(count)]
        return [_Place(x, y, row_width, _ROW_HEIGHT, x / 2, sign * 160) for x in xs]

    def side(sign: int) -> list[_Place]:
        x = sign * (WIDTH - 2 * _RIM - _GAP - side_width) / 2
        ys = [sign * (i - (per_side - 1) / 2) * side_span / per_side for i in range(per_side)]
        reach = 216 if roomy else 324
        return [_Place(x, y, side_width, side_height, sign * reach, y * 0.64) for y in ys]

    ring = [*row(bottom, 1), *side(-1), *row(top, -1), *side(1)]
    return ring[bottom // 2 :] + ring[: bottom // 2]


def _played_width(players: int) -> int:
    return 76 if players <= _ROOMY else 60


def _grid(place: _Place, cards: int) -> tuple[int, int]:
    """The widest card, with its gap, at which a whole hand fits a plate; and how many to a row."""
    width = place.width - 12
    height = place.height - _HEADING - 4
    return max(
        (min(62, width // columns, int(height / math.ceil(cards / columns) / CARD_SHAPE)), columns)
        for columns in range(1, cards + 1)
    )


class _Picture:
    """One frame. Positions are counted from the middle of the table."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.hand = match.hand
        self.places = _places(match.rules.players, max(match.rules.hand_sizes))
        self.image = _felt().copy()
        self.draw = ImageDraw.Draw(self.image)

    def draw_seat(self, seat: int) -> None:
        match = self.match
        hand = self.hand
        place = self.places[seat]
        edge = GOLD if seat == match.turn or seat in match.winners else None
        self._put(plate(place.width, place.height, 12, "#04180f80", edge), place.x, place.y)
        left = place.x - place.width / 2 + 12
        right = place.x + place.width / 2 - 12
        top = place.y - place.height / 2
        self._write(f"player_{seat}", left, top + 17, 17, edge or PAPER, "lm")
        self._write(counted(match.scores[seat], "point"), right, top + 17, 17, PAPER, "rm")
        if (bid := hand.bids[seat]) is not None:
            taken = hand.taken[seat]
            colour = GOLD if taken == bid else _RED if taken > bid else _PALE
            self._write(f"bid {bid}, took {taken}", left, top + 36, 15, colour, "lm")
        if seat == hand.deal.dealer:
            self._put(plate(54, 17, 8, PAPER), right - 27, top + 36)
            self._write("dealer", right - 27, top + 36, 13, "#1b1f27")

        cards = match.view(seat).hand
        pitch, columns = _grid(place, hand.size)
        rows = [cards[start : start + columns] for start in range(0, len(cards), columns)]
        for line, row in enumerate(rows):
            y = place.y + _HEADING / 2 - 2 + (line - (len(rows) - 1) / 2) * pitch * CARD_SHAPE
            for slot, card in enumerate(row):
                x = place.x + (slot - (len(row) - 1) / 2) * pitch
                self._put(self._card(card, pitch - max(2, pitch // 14)), x, y)

    def draw_trick(self) -> None:
        """The trick in play, or until the next move the one just taken, with its winner ringed."""
        match = self.match
        hand = self.hand
        plays = match.view().trick
        winner = int(match._table["winner"][0])
        if not plays:
            just_dealt = hand.number and all(bid is None for bid in hand.bids)
            hand = match.sheet[-1] if just_dealt else hand
            if not hand.tricks:
                return
            plays = list(hand.tricks[-1].plays)
            winner = hand.tricks[-1].winner
        width = _played_width(match.rules.players)
        for seat, card in plays:
            x = self.places[seat].card_x
            y = self.places[seat].card_y
            if seat == winner:
                self._put(plate(width + 10, round(width * CARD_SHAPE) + 10, 12, "#ffb703"), x, y)
            rank, suit = match.rules.deck.split(card)
            self._put(card_sprite(rank, suit, width, suit == hand.trump), x, y)

    def draw_centre(self) -> None:
        hand = self.hand
        shown = self.hand.deal.turned_up
        self._write(f"Hand {hand.number + 1}: {counted(hand.size, 'card')}", 0, -68, 22, PAPER)
        if shown:
            self._put(self._card(shown, 48), 0, -12)
        elif hand.trump:
            self._put(plate(64, 64, 32, PAPER), 0, -12)
            self._put(suit_sprite(hand.trump, 40), 0, -12)
        if hand.trump:
            self._write(f"{hand.trump} are trumps", 0, 38, 17, _PALE)
        else:
            self._write("no trumps", 0, -12, 28, _PALE)
        self._write(self._status(), 0, 68, 19, GOLD)

    def _status(self) -> str:
        match = self.match
        hand = self.hand
        if match.truncated:
            return "cut off short of the target score"
        if match.over:
            first, *others = match.winners
            return f"{len(others) + 1} seats share the win" if others else f"player_{first} wins"
        return f"player_{match.turn} to {'bid' if None in hand.bids else 'play'}"

    def _card(self, card: str, width: int) -> Image.Image:
        rank, suit = self.match.rules.deck.split(card)
        return card_sprite(rank, suit, width, suit == self.hand.trump)

    def _put(self, sprite: Image.Image, x: float, y: float) -> None:
        corner = round(x + (WIDTH - sprite.width) / 2), round(y + (HEIGHT - sprite.height) / 2)
        self.image.paste(sprite, corner, sprite)

    def _write(
        self, text: str, x: float, y: float, size: int, colour: str, anchor: str = "mm"
    ) -> None:
        position = round(x + WIDTH / 2), round(y + HEIGHT / 2)
        self.draw.text(position, text, colour, font(size), anchor)
