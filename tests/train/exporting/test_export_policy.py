"""The flat observation in torch, and bot files made from anyone's network."""

import io
import warnings

import numpy as np
import onnxruntime
import pytest
import torch
from torch import nn

from kachuful_agents import BotError, evaluate, load_bot
from kachuful_env import BatchEnv, Match, View, ViewBatch, load_rules
from kachuful_env.views import encoding_of
from kachuful_train import export_policy
from kachuful_train.exporting.graph import OPSET
from kachuful_train.exporting.tracing import mended_exporter
from kachuful_train.features import FlatObservation, as_arrays
from playing import FORMULAS, LARGEST, random_rules, refused


def positions(rules, tables=4):
    """A batch at every turn of some matches played at random."""
    env, bot = BatchEnv(rules, tables, seed=0), load_bot("random")
    while not env.done.any():
        yield env
        env.play(bot.act(env.views()))


def linear(rules=None):
    torch.manual_seed(0)
    encoding = encoding_of(load_rules(rules))
    return nn.Linear(encoding.size, encoding.actions)


@pytest.fixture(scope="module")
def standard_bot(tmp_path_factory):
    path = tmp_path_factory.mktemp("bot") / "bot.onnx"
    export_policy(linear(), "standard", path)
    return load_bot(path)


@pytest.mark.parametrize("fields", [{}, LARGEST, *map(random_rules, range(40))])
def test_the_observation_in_torch_equals_the_kernels(fields):
    rules = load_rules(fields)
    views, expected = [], []
    for env, _ in zip(positions(rules, 2), range(420), strict=False):
        views += env.views()
        expected.append(env.observe()[0])
    found = FlatObservation(rules)(as_arrays(ViewBatch.of(views)))
    assert np.array_equal(found.numpy(), np.concatenate(expected))


@pytest.mark.parametrize(
    "fields",
    [
        {"schedule": [1, 4], "trumps": ["hearts", "none"]},
        {"players": 3, "schedule": [13], "decks": 3, "trumps": "turn_up", "extra_suits": "moons"},
    ],
)
def test_the_file_gives_each_move_the_modules_probability(fields, tmp_path):
    module = linear(fields)
    export_policy(module, fields, tmp_path / "bot.onnx")
    bot = load_bot(tmp_path / "bot.onnx")
    for env in positions(fields, 1):
        view, (observations, masks) = env.views()[0], env.observe()
        logits = module(torch.tensor(observations))[0].detach()
        expected = logits.masked_fill(torch.tensor(masks[0] == 0), -torch.inf).softmax(0).tolist()
        for move, chance in bot.move(view).probabilities.items():
            assert chance == pytest.approx(expected[env.encoding.action_of(move, view)], abs=1e-5)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"players": 5}, "players 5 (it knows 4)"),
        ({"decks": 2}, "decks 2"),
        ({"extra_suits": "stars"}, "suits 5"),
        ({"highest_number": 12}, "ranks 15"),
        ({"schedule": [8]}, "hand_size 8"),
    ],
)
def test_rules_of_another_shape_are_refused_by_name(standard_bot, fields, message):
    with refused(f"can't play with {message}", BotError):
        standard_bot.move(Match(seed=0, **fields).view())


def test_other_rules_of_the_same_shape_are_played(standard_bot):
    rules = {"scoring": "ten_plus_bid", "hook": False, "trumps": "turn_up", "max_hand": 3}
    assert evaluate(standard_bot, standard_bot, rules, deals=2).margin == 0


def test_a_view_without_its_optional_fields_is_played(standard_bot):
    data = Match(seed=0).view().to_dict()
    del data["scores"], data["hands_left"]
    assert standard_bot.move(data).bid in View.from_dict(data).legal_moves


def test_the_module_is_exported_for_play_and_left_as_it_was(tmp_path):
    module = nn.Sequential(nn.Dropout(), linear()).double()
    export_policy(module, None, tmp_path / "bot.onnx")
    assert module.training
    assert module[1].weight.dtype == torch.float64


class Then(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.linear, self.function = linear(), function

    def forward(self, x):
        return self.function(self.linear(x))


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (linear({"players": 5}), "must map [batch, 563] observations to [batch, 60] logits"),
        (nn.Linear(563, 7), "gave [2, 7]"),
        (Then(lambda y: (y, y)), "returned a tuple"),
        (Then(lambda y: y * torch.nan), "NaN"),
        (Then(lambda y: y if len(y) > 5 else -y), "does not play as the module does"),
        ("model.zip", "a policy is a torch module"),
    ],
)
def test_an_unfit_module_is_refused_and_the_old_file_kept(module, message, tmp_path):
    path = tmp_path / "bot.onnx"
    path.write_text("kept")
    with refused(message):
        export_policy(module, None, path, overwrite=True)
    assert path.read_text() == "kept"


def test_a_bot_that_was_trained_on_one_formula_claims_no_other(tmp_path, caplog):
    own, other = ({"scoring": formulas, "schedule": [2, 3]} for formulas in FORMULAS[:2])
    export_policy(linear(own), own, tmp_path / "bot.onnx")
    bot = load_bot(tmp_path / "bot.onnx")
    evaluate(bot, "random", own, deals=2)
    assert not caplog.messages
    evaluate(bot, "random", other, deals=2)
    assert caplog.messages == [f"{bot.name} was not trained with these payoffs"]


def test_a_bot_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "bot.onnx"
    path.write_text("kept")
    with refused("bot.onnx: already exists"):
        export_policy(linear(), None, path)
    assert path.read_text() == "kept"
    export_policy(linear(), None, path, overwrite=True)
    assert load_bot(path).move(Match(seed=0).view()).probabilities


class Ordinary(nn.Module):
    """What torch's exporter gets wrong: attention over a varying length, and repeated indices."""

    def __init__(self):
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)

    def forward(self, tokens, index):
        return tokens.index_add(-2, index, self.layer(tokens), alpha=0.5)


def test_attention_and_index_add_are_traced_for_any_size():
    module, buffer = Ordinary().eval(), io.BytesIO()
    axes = {"tokens": {0: "batch", 1: "length"}, "index": {0: "length"}}
    with mended_exporter(OPSET), torch.no_grad(), warnings.catch_warnings(action="ignore"):
        traced = torch.randn(2, 3, 4), torch.tensor([0, 1, 2])
        options = {"input_names": list(axes), "dynamic_axes": axes, "opset_version": OPSET}
        torch.onnx.export(module, traced, buffer, dynamo=False, **options)
    tokens, index = torch.randn(3, 5, 4), torch.tensor([4, 0, 4, 1, 0])
    session = onnxruntime.InferenceSession(buffer.getvalue())
    (found,) = session.run(None, {"tokens": tokens.numpy(), "index": index.numpy()})
    assert np.allclose(found, module(tokens, index).detach(), atol=1e-4)
    assert torch.backends.mha.get_fastpath_enabled()
