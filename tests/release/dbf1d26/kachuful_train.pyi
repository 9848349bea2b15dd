# ruff: noqa
class Exploit:
    def __new__(
        bot,
        init,
        decisions,
        deals,
        start_margin,
        start_margin_ci95,
        final_margin,
        final_margin_ci95,
        gain,
        gain_ci95,
    ): ...
    bot: object
    deals: object
    decisions: object
    final_margin: object
    final_margin_ci95: object
    gain: object
    gain_ci95: object
    init: object
    start_margin: object
    start_margin_ci95: object
    def to_dict(self): ...

class NetworkConfig:
    def __new__(
        *, play_width=12, token_width=48, trunk_width=96, blocks=1, card_layers=1, critic_width=48
    ): ...
    blocks: object = 1
    card_layers: object = 1
    critic_width: object = 48
    def parse(data, source=""): ...
    play_width: object = 12
    def to_dict(self): ...
    token_width: object = 48
    trunk_width: object = 96

class Result:
    def __new__(bot, decisions, seconds, evaluations): ...
    bot: object
    decisions: object
    evaluations: object
    seconds: object

class Tokens:
    def __new__(table, legal, bidding, players, cards, seats, plays, bids): ...
    bidding: object = position(2)
    bids: object = position(7)
    cards: object = position(4)
    legal: object = position(1)
    players: object = position(3)
    plays: object = position(6)
    seats: object = position(5)
    table: object = position(0)

def exploit(
    bot,
    rules=None,
    *,
    init=None,
    deals=20000,
    seed=0,
    out=None,
    resume=False,
    overrides=(),
    quiet=False,
): ...
def export(checkpoint, path, *, network=None): ...
def export_policy(module, rules, path): ...
def load_config(source, overrides=()): ...
def sb3_vec_env(num_envs, **options): ...
def train(config, out, *, resume=False, network=None, quiet=False): ...
