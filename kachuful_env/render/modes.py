"""What the environments' `render()` does in each `render_mode`."""

import numpy as np
from numpy.typing import NDArray

from kachuful_env.matches import Match
from kachuful_env.render.picture import render_picture
from kachuful_env.render.text import render_text

RENDER_MODES = ("human", "ansi", "rgb_array")


def render(match: Match, mode: str) -> str | NDArray[np.uint8] | None:
    if mode == "rgb_array":
        return render_picture(match)
    text = render_text(match)
    if mode == "ansi":
        return text
    print(text, end="\n\n")
    return None
