"""What one seat knows: alone, in batches, as JSON and as a flat observation."""

from kachuful_env.views.batch import ARRAY_AXES, ViewBatch, blank_views, rule_hashes, view_records
from kachuful_env.views.observation import (
    SCORE_SCALE,
    SEGMENTS,
    Encoding,
    card_index,
    encoding_of,
    fill_mask,
    fill_observation,
    move_of_action,
    offsets_of,
)
from kachuful_env.views.reader import REQUIRED
from kachuful_env.views.view import View

__all__ = [
    "ARRAY_AXES",
    "REQUIRED",
    "SCORE_SCALE",
    "SEGMENTS",
    "Encoding",
    "View",
    "ViewBatch",
    "blank_views",
    "card_index",
    "encoding_of",
    "fill_mask",
    "fill_observation",
    "move_of_action",
    "offsets_of",
    "rule_hashes",
    "view_records",
]
