"""A module for each subcommand, with a function of its name. Heavy imports wait until it runs."""

from kachuful_app.commands import (
    dataset,
    evaluate,
    exact,
    exploit,
    export,
    play,
    regret,
    replay,
    sb3,
    serve,
    sweep,
    table,
    tournament,
    train,
)

__all__ = ["COMMANDS"]

COMMANDS = (
    evaluate.benchmark,
    dataset.dataset,
    evaluate.evaluate,
    exploit.exploit,
    exact.exploitability,
    export.export,
    sweep.judge,
    play.play,
    regret.regret,
    replay.replay,
    sb3.sb3,
    serve.serve,
    exact.solve,
    sweep.sweep,
    table.table,
    tournament.tournament,
    train.train,
)
