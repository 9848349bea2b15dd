"""A match as text and as a picture."""

from kachuful_env.render.modes import RENDER_MODES, render

__all__ = ["RENDER_MODES", "render"]
