# ruff: noqa
class Encoding:
    def action_name(self, action, view): ...
    def action_of(self, move, view): ...
    actions: object
    cards: object
    counts: object
    def observation_space(self, extra=0): ...
    def refusal(self, action, view): ...
    rules: object
    segments: object
    size: object

class Deck:
    def __len__(self): ...
    def card(self, text): ...
    copies: object
    def name(self, card): ...
    ranks: object
    def split(self, text): ...
    suits: object

class Scoring:
    made: object = 0
    made_zero: object
    def parse(data, source=""): ...
    per_bid: object = 0
    per_miss: object = 0
    per_trick: object = 0
    def to_dict(self): ...
    zero_bid: object = None

class HandSizeResult:
    bids_made: object
    hand_size: object
    margin_per_hand: object
    opponent_bids_made: object

class RoundRobin:
    breakdowns: object
    cross_table: object
    pairings: object
    ranking: object
    rules: object
    def to_dict(self): ...

class Standing:
    bot: object
    rank: object
    score: object
    score_ci95: object

class Pairing:
    bot: object
    edge: object
    edge_ci95: object
    opponent: object
    told_apart: object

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
    metadata: object
    observation_space: object
    def render(self): ...
    render_mode: object
    def reset(self, *, seed=None, options=None): ...
    rules: object
    spec: object
    def step(self, action): ...
    def view(self): ...

class VectorEnv:
    def __new__(num_envs=1, render_mode=None, **options): ...
    def action_masks(self): ...
    action_space: object
    def close_extras(self, **kwargs): ...
    encoding: object
    def match(self, index): ...
    metadata: object
    num_envs: object
    observation_space: object
    def reset(self, *, seed=None, options=None): ...
    rules: object
    single_action_space: object
    single_observation_space: object
    spec: object
    def step(self, actions): ...

class Config:
    base_rules: object
    checkpoint_every: object = 1000000
    decisions: object = 10000000
    device: object = "auto"
    evaluation: object = ...
    init: object = None
    mix: object = ()
    network: object = ...
    opponents: object = ...
    def parse(data, source=""): ...
    ppo: object = ...
    reward: object = "margin"
    def rule_sets(self): ...
    rules: object = {}
    seed: object = 0
    def to_dict(self): ...
    version: object = 1
    workers: object = 0

class MixEntry:
    def parse(data, source=""): ...
    rules: object = {}
    def to_dict(self): ...
    vary: object = {}
    weight: object = 1.0

class PpoConfig:
    bid_entropy: object = 1.0
    clip: object = 0.3
    entropy: object = ...
    epochs: object = 1
    gae_lambda: object = 0.6
    hands: object = 3072
    learning_rate: object = ...
    max_gradient_norm: object = 1.0
    minibatches: object = 12
    outcome_weight: object = 0.7
    def parse(data, source=""): ...
    playouts: object = 6
    def to_dict(self): ...
    weight_decay: object = 0.0

class Schedule:
    def at(self, progress): ...
    end: object
    hold: object = 0.0
    def parse(data, source=""): ...
    start: object
    def to_dict(self): ...

class OpponentsConfig:
    bot_share: object = 0.0
    bots: object = ()
    def parse(data, source=""): ...
    snapshot_every: object = 1000000
    snapshot_share: object = 0.0
    snapshots: object = 4
    def to_dict(self): ...

class EvaluationConfig:
    baselines: object = ("heuristic",)
    deals: object = 200
    every: object = 1000000
    final_deals: object = 1000
    def parse(data, source=""): ...
    def to_dict(self): ...

class Group:
    features: object = position(0)
    place: object = position(2)
    suit: object = position(3)
    view: object = position(1)
