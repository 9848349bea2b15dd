"""The pieces of a picture: suits, cards and plates, drawn as shapes so that no font is needed."""

import functools
import math
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFont

SUIT_COLOURS = {
    "spades": "#1b1f27",
    "diamonds": "#d9480f",
    "clubs": "#17692f",
    "hearts": "#c9184a",
    "stars": "#b07d00",
    "moons": "#1c5fc4",
    "crowns": "#7b2cbf",
    "towers": "#6b4f3a",
}
GOLD = "#ffd166"
PAPER = "#fdfbf4"
CARD_SHAPE = 1.4
"""A card's height over its width."""

_FINE = 4
"""Pillow's shapes have hard edges, so they are drawn this many times larger and then shrunk."""

_SIDE = 400
"""A suit is drawn on a square of this side."""


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The typeface that comes inside Pillow."""
    return ImageFont.load_default(size)


@functools.lru_cache(maxsize=128)
def plate(width: int, height: int, radius: int, fill: str, edge: str | None = None) -> Image.Image:
    """A rounded rectangle."""
    image = Image.new("RGBA", (width * _FINE, height * _FINE))
    box = (0, 0, image.width - 1, image.height - 1)
    ImageDraw.Draw(image).rounded_rectangle(box, radius * _FINE, fill, edge, 2 * _FINE)
    return image.reduce(_FINE)


@functools.lru_cache(maxsize=128)
def suit_sprite(suit: str, size: int) -> Image.Image:
    mask = Image.new("L", (_SIDE, _SIDE))
    _SHAPES[suit](ImageDraw.Draw(mask))
    image = Image.new("RGBA", (size, size), SUIT_COLOURS[suit])
    image.putalpha(mask.resize(image.size, Image.Resampling.LANCZOS))
    return image


@functools.lru_cache(maxsize=1024)
def card_sprite(rank: str, suit: str, width: int, is_trump: bool) -> Image.Image:
    """A card face up: its rank above its suit, on tinted paper if it is a trump."""
    height = round(width * CARD_SHAPE)
    pip = round(width * 0.6)
    image = plate(width, height, max(3, width // 9), "#ffeeb8" if is_trump else PAPER).copy()
    ink = SUIT_COLOURS[suit]
    letters = font(round(width * 0.54))
    ImageDraw.Draw(image).text(
        (width / 2, height * 0.26), rank, ink, letters, "mm", stroke_width=width / 90
    )
    image.alpha_composite(suit_sprite(suit, pip), ((width - pip) // 2, round(height * 0.5)))
    return image


def _lobes(top: float, height: float) -> list[tuple[float, float]]:
    """The outline of a heart, upside down if `height` is negative."""
    outline = []
    for step in range(120):
        t = step * math.tau / 120
        y = 13 * math.cos(t) - 5 * math.cos(2 * t) - 2 * math.cos(3 * t) - math.cos(4 * t)
        outline.append((200 + 185 * math.sin(t) ** 3, top + height * (12 - y) / 29))
    return outline


def _stem(draw: ImageDraw.ImageDraw) -> None:
    draw.polygon([(200, 180), (220, 330), (270, 395), (130, 395), (180, 330)], 255)


def _spade(draw: ImageDraw.ImageDraw) -> None:
    draw.polygon(_lobes(325, -325), 255)
    _stem(draw)


def _diamond(draw: ImageDraw.ImageDraw) -> None:
    draw.polygon([(200, 0), (355, 200), (200, 400), (45, 200)], 255)


def _club(draw: ImageDraw.ImageDraw) -> None:
    for centre in (200, 95), (98, 238), (302, 238):
        draw.circle(centre, 90, 255)
    draw.circle((200, 205), 45, 255)
    _stem(draw)


def _heart(draw: ImageDraw.ImageDraw) -> None:
    draw.polygon(_lobes(25, 370), 255)


def _star(draw: ImageDraw.ImageDraw) -> None:
    corners = [(step * math.tau / 10, 90 if step % 2 else 208) for step in range(10)]
    draw.polygon([(200 + r * math.sin(t), 218 - r * math.cos(t)) for t, r in corners], 255)


def _moon(draw: ImageDraw.ImageDraw) -> None:
    draw.circle((210, 200), 188, 255)
    draw.circle((305, 150), 155, 0)


def _crown(draw: ImageDraw.ImageDraw) -> None:
    points = [(5, 85), (115, 190), (200, 30), (285, 190), (395, 85), (345, 300), (55, 300)]
    draw.polygon(points, 255)
    draw.rectangle((55, 325, 345, 375), 255)


def _tower(draw: ImageDraw.ImageDraw) -> None:
    for left in 65, 168, 271:
        draw.rectangle((left, 10, left + 64, 90), 255)
    draw.polygon([(65, 80), (335, 80), (335, 125), (285, 165), (115, 165), (65, 125)], 255)
    draw.polygon([(120, 160), (280, 160), (295, 345), (105, 345)], 255)
    draw.rectangle((60, 340, 340, 395), 255)


_SHAPES: dict[str, Callable[[ImageDraw.ImageDraw], None]] = {
    "spades": _spade,
    "diamonds": _diamond,
    "clubs": _club,
    "hearts": _heart,
    "stars": _star,
    "moons": _moon,
    "crowns": _crown,
    "towers": _tower,
}
