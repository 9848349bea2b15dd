# ruff: noqa
class Exploit: ...

class NetworkConfig:
    blocks: object = 1
    card_layers: object = 1
    centred: object = True
    critic: object = "deal"
    critic_width: object = 48
    play_width: object = 12
    stakes: object = False
    token_width: object = 48
    trunk_width: object = 96

class Result:
    bot: object
    evaluations: object

class Tokens:
    bidding: object
    bids: object
    cards: object
    legal: object
    players: object
    plays: object
    seats: object
    table: object

class Variant:
    curves: object

    def gain_over(self, other): ...
    margin: object
    margin_ci95: object
    margins: object
    name: object
    reference: object
    runs: object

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
    by="margin",
): ...
def export(
    checkpoint, path, *, network=None, overwrite=True, level=None, portable=False, rules=None
): ...
def export_policy(module, rules, path): ...
def load_config(source, overrides=()): ...
def sb3_vec_env(num_envs, **options): ...
def sweep(
    configs, out, vary=None, *, overrides=(), seeds=3, alone=False, reference=None, quiet=False
): ...
def train(
    config,
    out,
    *,
    resume=False,
    resume_or_start=False,
    network=None,
    reward=None,
    on_metrics=None,
    quiet=False,
): ...
