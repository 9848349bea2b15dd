"""Playing to win a match that ends at a target score, and so has no known length."""

import numpy as np

from kachuful_env import ViewBatch
from kachuful_env.engine import MAX_HANDS, NONE
from kachuful_env.views import view_records


def with_hands_left(views: ViewBatch) -> ViewBatch:
    """The views, with a guess at `hands_left` where they have a target score and some total.

    The guess is that the leader makes a fair share of the tricks in every hand like this one.
    """
    targets = np.array([rules.target_score or 0 for rules in views.rule_sets])
    if not targets.any():
        return views
    guessed = views[:]
    records = view_records(guessed)
    arrays = guessed.arrays()
    target = targets[records["rules_index"]]
    is_seated = arrays["tricks"] > NONE
    totals = arrays["scores"].astype(np.int64)
    gap = target - totals.max(axis=1, where=is_seated, initial=np.iinfo(np.int32).min)

    fair = np.floor(arrays["hand_size"] / arrays["players"] + 0.5).astype(np.int64)
    pace = arrays["payoff"][np.arange(len(views)), fair, fair]
    guess = np.clip((gap - 1) // np.maximum(pace, 1), 0, MAX_HANDS)
    has_totals = totals.any(axis=1, where=is_seated)
    can_guess = (target > 0) & has_totals & (pace > 0) & (records["hands_left"] == NONE)
    records["hands_left"][can_guess] = guess[can_guess]
    return guessed
