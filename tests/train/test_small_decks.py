"""Training on a small deck, under the unusual rules of play."""

import json

from kachuful_agents import evaluate, load_bot
from kachuful_train import train
from training import tiny

RULES = {"players": 2, "suits": 2, "ranks": 3, "must_trump": True, "first_lead": "highest_bid"}


def test_a_bot_trained_on_a_small_game_plays_it_without_a_warning(tmp_path, caplog):
    config = tiny(f"rules={json.dumps(RULES)}", "decisions=1", "evaluation.baselines=[]")
    bot = load_bot(train(config, tmp_path, quiet=True).bot)
    assert evaluate(bot, "random", RULES, deals=20).matches == 40
    assert not caplog.messages
    known = bot.metadata.trained_on
    assert (known["suits"], known["ranks"], known["must_trump"]) == ([2], [3], [True])
    assert known["first_lead"] == ["highest_bid"]
