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
    ): ...
    def __len__(self): ...
    dealer: object
    done: object
    encoding: object
    def match(self, row): ...
    max_players: object
    def observe(self, rows=None, seats=None): ...
    def play(self, moves, rows=None): ...
    players: object
    def reset(self, rows=None, *, seed=None, matches=None): ...
    rule_sets: object
    scores: object
    seed: object
    def step(self, actions, rows=None): ...
    truncated: object
    turn: object
    def views(self, rows=None, seats=None): ...

class Deal:
    def __new__(dealer, hands, turned_up=None): ...
    dealer: object
    hands: object
    turned_up: object

class Hand:
    def __new__(number, size, trump, deal, bids, plays, tricks, taken, points): ...
    bidding_order: object
    bids: object
    deal: object
    number: object
    plays: object
    points: object
    size: object
    taken: object
    tricks: object
    trump: object

class IllegalMoveError: ...

class KachufulEnv:
    def __new__(rules=None, *, reward="points", render_mode=None, **fields): ...
    def action_name(self, action): ...
    def action_of(self, move): ...
    def action_space(self, agent): ...
    action_spaces: object
    agent_selection: object
    agents: object
    def close(self): ...
    encoding: object
    infos: object
    match: object
    metadata: object
    def observation_space(self, agent): ...
    observation_spaces: object
    def observe(self, agent): ...
    possible_agents: object
    def render(self): ...
    render_mode: object
    def reset(self, seed=None, options=None): ...
    rewards: object
    rules: object
    def state(self): ...
    state_space: object
    def step(self, action): ...
    terminations: object
    truncations: object
    def view(self, agent): ...

class KachufulError: ...

class Match:
    def __new__(rules=None, *, seed=None, number=0, deals=(), **fields): ...
    def can_change_bid(self, seat): ...
    def change_bid(self, seat, bid): ...
    hand: object
    legal_moves: object
    def move(self, move): ...
    number: object
    over: object
    rules: object
    scores: object
    seed: object
    sheet: object
    truncated: object
    turn: object
    def view(self, seat=None): ...
    winners: object

class Record:
    def __new__(match, names=()): ...
    match: object
    names: object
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
        trumps=None,
        extra_suits=(),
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
    max_hand: object = 7
    def parse(data, source=""): ...
    players: object = 4
    preset: object = "standard"
    rank_order: object = None
    schedule: object = "up"
    scoring: object = "eleven_times_bid"
    scoring_terms: object
    target_score: object = None
    def to_dict(self): ...
    trump_cycle: object
    trumps: object = None
    turn_up: object

class Step:
    def __new__(rewards, done, hand_size, bids, tricks): ...
    bids: object = position(3)
    done: object = position(1)
    hand_size: object = position(2)
    rewards: object = position(0)
    tricks: object = position(4)

class Trick:
    def __new__(plays, winner): ...
    plays: object
    winner: object

class View:
    bidding: object
    bids: object
    dealer: object
    def from_dict(data): ...
    hand: object
    hand_size: object
    hands_left: object
    legal_moves: object
    def move_number(self, move): ...
    move_numbers: object
    play_seats: object
    plays: object
    rules: object
    scores: object
    seat: object
    def to_dict(self): ...
    trick: object
    tricks: object
    trump: object
    turn: object
    turned_up: object

class ViewBatch:
    def __getitem__(self, row): ...
    def __iter__(self): ...
    def __len__(self): ...
    def arrays(self): ...
    bidding: object
    def hashes(self, seed): ...
    def legal(self): ...
    def of(views): ...
    rule_sets: object
    def take(self, rows): ...

class ViewError: ...

class env:
    def __new__(rules=None, *, reward="points", render_mode=None, **fields): ...
    def action_name(self, action): ...
    def action_of(self, move): ...
    def action_space(self, agent): ...
    action_spaces: object
    agent_selection: object
    agents: object
    def close(self): ...
    encoding: object
    infos: object
    match: object
    metadata: object
    def observation_space(self, agent): ...
    observation_spaces: object
    def observe(self, agent): ...
    possible_agents: object
    def render(self): ...
    render_mode: object
    def reset(self, seed=None, options=None): ...
    rewards: object
    rules: object
    def state(self): ...
    state_space: object
    def step(self, action): ...
    terminations: object
    truncations: object
    def view(self, agent): ...

def load_records(path, *, start=0): ...
def load_rules(source=None, /, **fields): ...
def save_records(path, records, *, overwrite=False): ...
