"""The bot file's contract: the published vectors, the manual's page, and files to refuse."""

import hashlib
import json
import pickle
import re
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest

from contract import CASES, DOCS, SAMPLE, VECTORS, VIEW, each, reply_of, sample_with
from kachuful_agents import BotError, load_bot
from kachuful_agents.bot_file import OUTPUTS, check_self_contained
from kachuful_env import Deal, Match, View, ViewBatch, ViewError
from kachuful_env.views import ARRAY_AXES
from playing import as_a_bot_file_sees, finish, random_play, refused

PAGE = (DOCS / "bots.md").read_text(encoding="utf-8")
SNIPPETS = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
BYTES = SAMPLE.read_bytes()


@pytest.fixture(scope="module")
def session():
    return onnxruntime.InferenceSession(SAMPLE)


@pytest.fixture(scope="module")
def bot():
    return load_bot(SAMPLE)


def test_the_sample_of_format_1_never_changes(session):
    assert hashlib.sha256(BYTES).hexdigest().startswith("3428638e93d0877a")
    assert session.get_modelmeta().custom_metadata_map == VECTORS["metadata"]


@each([*CASES.values(), VECTORS["batch"] | {"name": "a padded batch"}])
def test_views_give_the_vectors_arrays_and_those_its_outputs(case, session):
    views = [View.from_dict(view) for view in case.get("views") or [case["view"]]]
    arrays = ViewBatch.of(views).arrays()
    assert {name: arrays[name].tolist() for name in case["arrays"]} == case["arrays"]
    outputs = session.run(OUTPUTS, {one.name: arrays[one.name] for one in session.get_inputs()})
    for name, output in zip(OUTPUTS, outputs, strict=True):
        np.testing.assert_allclose(output, case["outputs"][name], atol=VECTORS["tolerance"])
    either = np.zeros((len(views), 27))
    for output in outputs:
        either[:, : output.shape[1]] += output
    assert not either[~ViewBatch.of(list(map(as_a_bot_file_sees, views))).legal()].any()


@each(CASES.values())
def test_a_view_gets_the_vectors_reply(case, bot):
    assert bot.move(case["view"]).to_dict() == reply_of(case)


@pytest.mark.parametrize("draws", VECTORS["draws"], ids=lambda draws: draws["seed"])
def test_a_temperature_and_a_seed_give_the_vectors_draws(draws):
    bot = load_bot(SAMPLE, temperature=draws["temperature"], seed=int(draws["seed"]))
    assert [bot.move(case["view"]).value for case in CASES.values()] == draws["moves"]


def test_a_finished_match_is_blamed_on_the_view_and_not_on_the_file(bot):
    views = ViewBatch.of([Match(seed=0).view(), finish(Match(seed=0, max_hand=1)).view()])
    with refused("view 1 has no move: its match is over", ViewError):
        bot.act(views)


@each(VECTORS["refused"])
def test_an_impossible_view_is_refused_by_its_field(case, bot):
    with pytest.raises(ViewError, match=f'^(field ")?{case["field"]}[:"]'):
        bot.move(case["view"])


def test_the_manual_gives_every_input_with_its_shape():
    section = PAGE.split("### Inputs")[1].split("###")[0]
    listed = dict(re.findall(r"^\| `(\w+)` \| (.+?) \|", section, re.MULTILINE))
    assert listed == {name: ", ".join(map(str, axes)) for name, axes in ARRAY_AXES.items()}


def test_the_manuals_mask_for_must_trump_gives_our_readers_probabilities(bot):
    manual = {}
    exec(SNIPPETS[0], manual)
    match = Match(must_trump=True, schedule=[6, 6, 6], trumps=["clubs", "none"], seed=0)
    narrowed = 0
    for view in (view for view in random_play(match) if not view.bidding):
        pair = ViewBatch.of([as_a_bot_file_sees(view), view])
        plain, ours = bot.act_with_probabilities(pair)[1][:, : len(view.hand)]
        arrays = {name: array[0] for name, array in pair.arrays().items()}
        led = arrays["plays"][-len(view.trick), 1] if view.trick else -1
        masked = manual["under_must_trump"](plain, arrays["hand"][:, 0], led, arrays["trump"])
        assert masked == pytest.approx(ours, abs=1e-6)
        narrowed += (plain != ours).any()
    assert narrowed


def test_the_manual_alone_plays_a_match_as_our_own_bot_would():
    without_ours = """
import json, random, sys
for layer in ("env", "agents", "train", "app"):
    sys.modules[f"kachuful_{layer}"] = None
random.seed(0)
"""
    _, player, game = SNIPPETS
    recording = game.replace(
        "    return bids,", "    print(json.dumps([bids, plays]))\n    return bids,"
    )
    done = subprocess.run(
        [sys.executable, "-I", "-c", without_ours + player + recording],
        cwd=DOCS.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    *hands, scores = map(json.loads, done.stdout.splitlines())

    ranks = Match().rules.deck.ranks
    deals, moves = [], []
    for number, (bids, plays) in enumerate(hands):
        cards = [(seat, ranks[strength] + "SDCH"[suit]) for seat, suit, strength in plays]
        held = tuple(tuple(card for by, card in cards if by == seat) for seat in range(4))
        deals.append(Deal(number % 4, held))
        moves += [bids[(number + 1 + step) % 4] for step in range(4)] + [c for _, c in cards]
    match, champion = Match(scoring="ten_plus_bid", deals=deals, seed=0), load_bot("champion")
    for move in moves:
        assert champion.move(match.view()).value == move
        match.move(move)
    assert match.over
    assert match.scores == scores


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "is damaged, or is not an ONNX file"),
        (BYTES[:100_000], "is damaged, or is not an ONNX file"),
        (b"<!doctype html>", "is damaged, or is not an ONNX file"),
        (BYTES.replace(b"Softmax", b"Saftmux"), "is damaged, or is not an ONNX file"),
        (BYTES.replace(b"kachuful.", b"somebody."), "is an ONNX model, but not a Kachuful bot"),
        (sample_with(format="2"), "format version 2 is newer than this release reads (1)"),
        (sample_with(format="2").replace(b"Softmax", b"Novelty"), "format version 2 is newer"),
        (sample_with(requires='{"players": 4}'), "is damaged: kachuful.requires has the wrong"),
        (sample_with(origin="{"), "is damaged: kachuful.origin: not valid JSON"),
        (BYTES.replace(b'"PPO"', b'"\xff\xff\xff"'), "is damaged: it holds text that is not UTF-8"),
        (BYTES.replace(b"payoff", b"wagers"), 'needs an input "wagers"'),
        (BYTES.replace(b"bid_prob", b"bet_prob"), 'is damaged: it has no output "bid_prob'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_foreign_or_newer_file_is_refused_by_name(content, problem, tmp_path):
    (path := tmp_path / "mine.onnx").write_bytes(content)
    with refused(f"{path}: {problem}", BotError):
        load_bot(path)


def routes_to_tensors(message=onnx.ModelProto.DESCRIPTOR, route=()):
    """Every chain of fields in ONNX's schema from a model to a tensor, with no field twice."""
    if message is onnx.TensorProto.DESCRIPTOR:
        yield route
    for field in message.fields:
        if field.message_type and field not in route:
            yield from routes_to_tensors(field.message_type, (*route, field))


def model_with_tensor(route):
    message = model = onnx.ModelProto()
    for field in route:
        part = getattr(message, field.name)
        message = part.add() if hasattr(part, "add") else part
    return model, message


def test_a_file_whose_weights_lie_in_another_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load(SAMPLE), "mine.onnx", save_as_external_data=True, location="weights")
    with refused("mine.onnx: refers to other files (ONNX external data)", BotError):
        load_bot("mine.onnx")

    onnx.save(onnx.load("mine.onnx"), "whole.onnx")
    assert load_bot("whole.onnx").move(VIEW).card


def test_external_data_is_refused_wherever_onnx_allows_a_tensor():
    routes = list(routes_to_tensors())
    assert {"functions", "sparse_tensors", "graphs"} < {f.name for each in routes for f in each}
    for route in routes:
        model, tensor = model_with_tensor(route)
        tensor.raw_data = b"weights"
        check_self_contained(model.SerializeToString())

        tensor.external_data.add(key="location", value="weights")
        with refused("refers to other files"):
            check_self_contained(model.SerializeToString())


def test_graphs_nested_too_deeply_to_check_are_refused():
    model = onnx.ModelProto()
    graph = model.graph
    for _ in range(40):
        graph = graph.node.add().attribute.add().g
    with refused("is damaged"):
        check_self_contained(model.SerializeToString())


def test_a_changed_weight_is_refused_if_the_file_has_a_checksum(tmp_path, bot):
    (path := tmp_path / "mine.onnx").write_bytes(sample_with(crc32="2641b265", origin="{}"))
    assert load_bot(path).move(VIEW) == bot.move(VIEW)
    model = onnx.load(path)
    weights = max(model.graph.initializer, key=lambda each: len(each.raw_data))
    weights.raw_data = bytes([weights.raw_data[0] ^ 1]) + weights.raw_data[1:]
    onnx.save(model, path)
    with refused(f"{path}: is damaged: its graph does not match its checksum", BotError):
        load_bot(path)


def test_weights_that_are_not_numbers_are_refused_at_the_first_move(tmp_path):
    model = onnx.load(SAMPLE)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            weights.raw_data = b"\xff" * len(weights.raw_data)
    onnx.save(model, path := tmp_path / "mine.onnx")
    with refused(f"{path}: is damaged: its probabilities do not add up to 1", BotError):
        load_bot(path).move(VIEW)


def test_a_pickled_bot_needs_its_file_no_more(tmp_path, bot):
    path = tmp_path / "bot.onnx"
    path.write_bytes(SAMPLE.read_bytes())
    stored = pickle.dumps(load_bot(path))
    path.unlink()
    assert pickle.loads(stored).move(VIEW) == bot.move(VIEW)


def test_rules_outside_the_training_give_one_warning(caplog):
    bot = load_bot(SAMPLE)
    for name in ("following suit", "no hook", "sixteen players"):
        bot.move(CASES[name]["view"])
    assert caplog.messages == [f"{SAMPLE} was not trained with hook false (it knows true)"]


def test_rules_outside_those_required_are_refused(tmp_path):
    (path := tmp_path / "mine.onnx").write_bytes(sample_with(requires='{"players": [4]}'))
    bot = load_bot(path)
    assert bot.move(VIEW).card
    with refused(f"{path}: can't play with players 16 (it knows 4)", BotError):
        bot.move(CASES["sixteen players"]["view"])
