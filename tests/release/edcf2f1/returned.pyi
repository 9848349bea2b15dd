# ruff: noqa
class Encoding:
    actions: object
    segments: object
    size: object

class Deck:
    ranks: object

    def split(self, text): ...

class HandSizeResult:
    bids_made: object
    hand_size: object
    margin_per_hand: object
    opponent_bids_made: object

class LineUpEntry:
    bot: object
    margin: object
    margin_ci95: object
    win_share: object
    win_share_ci95: object

class RoundRobin:
    breakdowns: object
    cross_table: object
    pairings: object
    ranking: object
    rules: object

class Standing:
    bot: object
    rank: object
    score: object

class Breakdown:
    by_hand_size: object
    by_position: object
    tricks_by_bid: object

class GymEnv:
    def __new__(
        rules=None,
        *,
        opponents="heuristic",
        reward="points",
        illegal_action="terminate",
        render_mode=None,
        **fields,
    ): ...
    def action_masks(self): ...
    def action_name(self, action): ...
    def action_of(self, move): ...
    action_space: object

    def close(self): ...
    encoding: object
    match: object
    observation_space: object

    def render(self): ...
    def reset(self, *, seed=None, options=None): ...
    rules: object

    def step(self, action): ...
    def view(self): ...

class VectorEnv:
    def __new__(num_envs=1, render_mode=None, *, autoreset_mode=..., **options): ...
    def action_masks(self): ...
    action_space: object
    encoding: object

    def match(self, index): ...
    observation_space: object

    def render(self): ...
    def reset(self, *, seed=None, options=None): ...
    rules: object

    def step(self, actions): ...

class Group:
    features: object
    place: object
    suit: object
    view: object
