"""A match as text and as a picture."""

from kachuful_env.render.modes import RENDER_MODES, render
from kachuful_env.render.picture import render_picture
from kachuful_env.render.text import render_text

__all__ = ["RENDER_MODES", "render", "render_picture", "render_text"]
