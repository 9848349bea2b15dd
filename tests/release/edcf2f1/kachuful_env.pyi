# ruff: noqa
class BatchEnv:
    def __new__(
        rules=None,
        tables=None,
        *,
        seed=None,
        reward="points",
        episode="match",
        skip_forced=False,
        record=False,
        device="cpu",
    ): ...
    def __len__(self): ...
    def clone(self, rows=None, *, episode=None): ...
    dealer: object
    done: object
    encoding: object

    def from_views(
        views, deals, *, from_start=False, reward="points", skip_forced=False, device="cpu"
    ): ...
    def match(self, row): ...
    max_players: object

    def observe(self, rows=None, seats=None): ...
    def play(self, moves, rows=None): ...
    players: object

    def reset(self, rows=None, *, seed=None, matches=None): ...
    rule_sets: object
    scores: object

    def step(self, actions, rows=None): ...
    truncated: object
    turn: object

    def views(self, rows=None, seats=None): ...

class Deal:
    def __new__(dealer, hands, turned_up=None): ...
    dealer: object
    hands: object

class Hand: ...
class IllegalMoveError: ...
class KachufulEnv: ...
class KachufulError: ...

class Match:
    def __new__(rules=None, *, seed=None, number=0, deals=(), **fields): ...
    def can_change_bid(self, seat): ...
    def change_bid(self, seat, bid): ...
    hand: object
    legal_moves: object

    def move(self, move): ...
    over: object
    rules: object
    scores: object
    sheet: object
    truncated: object
    turn: object

    def view(self, seat=None): ...
    winners: object

class Record:
    def __new__(match, names=(), stand_ins=...): ...
    match: object
    names: object
    stand_ins: object

    def to_text(self): ...

class Rules:
    def __new__(
        *,
        preset="standard",
        players=4,
        schedule="up",
        max_hand=7,
        scoring="eleven_times_bid",
        hook=True,
        hook_from=1,
        trumps=None,
        extra_suits=(),
        lowest_number=2,
        highest_number=10,
        decks=1,
        rank_order=None,
        target_score=None,
    ): ...
    deck: object
    decks: object = 1
    extra_suits: object = ()
    hand_sizes: object
    highest_number: object = 10
    hook: object = True
    hook_from: object = 1
    lowest_number: object = 2
    max_hand: object = 7
    players: object = 4
    preset: object = "standard"
    rank_order: object = None
    schedule: object = "up"
    scoring: object = "eleven_times_bid"
    scoring_terms: object
    target_score: object = None
    trumps: object = None

class Step:
    bids: object
    done: object
    hand_size: object
    rewards: object
    tricks: object

class Trick: ...

class View:
    bidding: object
    bids: object
    dealer: object

    def from_dict(data): ...
    hand: object
    hand_size: object
    hands_left: object
    legal_moves: object

    def move_of(self, action): ...
    def observation(self): ...
    payoff: object
    plays: object
    rules: object
    scores: object
    seat: object

    def to_dict(self): ...
    tricks: object
    trump: object
    turned_up: object

class ViewBatch:
    def __getitem__(self, row): ...
    def __iter__(self): ...
    def __len__(self): ...
    def arrays(self): ...
    def legal(self): ...
    def of(views): ...

class ViewError: ...

class env:
    def __new__(rules=None, *, reward="points", render_mode=None, **fields): ...
    def action_name(self, action): ...
    def action_of(self, move): ...
    def action_space(self, agent): ...
    def agent_iter(self, max_iter=9223372036854775808): ...
    def close(self): ...
    encoding: object
    match: object

    def observation_space(self, agent): ...
    def observe(self, agent): ...
    possible_agents: object

    def render(self): ...
    def reset(self, seed=None, options=None): ...
    rules: object

    def state(self): ...
    def step(self, action): ...
    def view(self, agent): ...

def load_records(path, *, start=0): ...
def load_rules(source=None, /, **fields): ...

class raw_env:
    def __new__(rules=None, *, reward="points", render_mode=None, **fields): ...

def save_records(path, records, *, overwrite=False): ...
