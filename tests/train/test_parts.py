"""A user's losses, heads, targets and callback take part in a run as our own do."""

import shutil

import numpy as np
import onnx
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from extending import COUNTING, Contrary, Counter, count_error, first_suit
from kachuful_agents import load_bot
from kachuful_env import BatchEnv
from kachuful_train import Network, StopTraining, export, load_config, load_model, train
from kachuful_train.distributed import World
from kachuful_train.learner import PpoLearner
from kachuful_train.ppo import Parts
from kachuful_train.run import Checkpoint, read_result, start_of
from playing import refused
from training import ROOT, learn, same_state, tiny, untrained

TWO = ("workers=2", "keep_every=1")
VIEWS = BatchEnv(tables=40, seed=0, episode="hand").views()


def learner_with(*overrides, **parts):
    parts = Parts(**parts)
    return PpoLearner(start_of(tiny(*overrides), None, parts).config, World(), parts)


def shuns_bidding_one(batch):
    return batch.log_probabilities[:, 1].exp() * batch.tokens.bidding


def stop_after(updates, told):
    def on_metrics(metrics):
        told.append(metrics)
        if len(told) == updates:
            raise StopTraining

    return on_metrics


def test_the_loss_is_the_sum_of_its_logged_terms_each_times_its_weight():
    weights = ["ppo.loss_weights.count={start: 3, end: 0}", "ppo.entropy=0.5", "reward=win"]
    losses = COUNTING["losses"] | {"one": shuns_bidding_one}
    told = learner_with(*weights, **COUNTING | {"losses": losses}).update()
    ours = told["policy_loss"] - 0.5 * told["entropy"] + told["value_loss"] + told["outcome_loss"]
    assert min(told["count_loss"], told["one_loss"], told["outcome_loss"]) > 0
    assert told["loss"] == pytest.approx(ours + 3 * told["count_loss"] + told["one_loss"], rel=1e-5)


def test_a_loss_moves_the_policy_unless_its_weight_is_zero():
    pace = ["decisions=1e5", "ppo.learning_rate=0.02", "ppo.minibatches=8"]
    plain, idle, heeded = learners = [
        learner_with(*pace),
        learner_with(*pace, "ppo.loss_weights.one=0", losses={"one": shuns_bidding_one}),
        learner_with(*pace, "ppo.loss_weights.one=20", losses={"one": shuns_bidding_one}),
    ]
    for learner in learners * 3:
        learner.update()
    torch.testing.assert_close(idle.model.state_dict(), plain.model.state_dict())
    chances = [each.bot().act_with_probabilities(VIEWS)[1][:, 1].mean() for each in (plain, heeded)]
    assert chances[1] < chances[0] / 2


def test_a_stage_changes_the_weights_that_it_names():
    stages = "stages=[{}, {ppo: {loss_weights: {B: {end: 5}}}}]"
    weights = tiny("ppo.loss_weights={a: 2, b: 3}", stages).staged()[1].ppo.loss_weights
    assert (weights["a"].at(1), weights["b"].at(0), weights["b"].at(1)) == (2, 3, 5)


def test_the_sampling_weights_give_the_mean_over_all_decisions():
    def size(batch):
        return batch.advantages.abs().sum(1) + 0 * batch.prediction.logits.sum()

    losses = {"weighted": size, "even": lambda batch: size(batch).mean()}
    whole, drawn = (
        learner_with("ppo.hands=512", f"ppo.sample_share={share}", losses=losses).update()
        for share in (1, 0.3)
    )
    assert drawn["weighted_loss"] == pytest.approx(whole["even_loss"], rel=0.05)
    assert drawn["even_loss"] > 1.3 * whole["even_loss"]


def test_targets_hold_the_hidden_cards_and_stay_with_their_decisions():
    def hands(decisions):
        arrays = decisions.views.arrays()
        for row, view in enumerate(decisions.views):
            own = decisions.hands[row, view.seat]
            held = own.nonzero().repeat_interleave(own[own > 0].long(), 0)
            assert held.tolist() == arrays["hand"][row, : len(view.hand)].tolist()
            sizes = np.full(view.rules.players, view.hand_size)
            np.subtract.at(sizes, arrays["plays"][row, : len(view.plays), 0], 1)
            assert decisions.hands[row].sum((1, 2)).tolist() == [*sizes, *[0] * (16 - len(sizes))]
        assert decisions.policy.act(decisions.views).tolist() == (
            decisions.log_probabilities.argmax(1).tolist()
        )
        return decisions.hands.sum((2, 3))

    def check(batch):
        assert batch.targets["held"].count_nonzero(1).le(batch.tokens.players).all()
        assert torch.equal(batch.targets["table"], batch.tokens.table)
        assert torch.equal(batch.targets["move"], batch.moves)
        return shuns_bidding_one(batch)

    targets = {"held": hands, "table": lambda d: d.tokens.table, "move": lambda d: d.moves.numpy()}
    mix = "mix=[{vary: {players: [2, 5]}, rules: {decks: 8}}]"
    opponents = "opponents={bots: random, bot_share: 0.5}"
    assert learner_with(mix, opponents, targets=targets, losses={"c": check}).update()["c_loss"] > 0


def test_a_head_learns_its_target():
    # A view tells how many cards each seat holds, so no luck of the deal is in the error.
    parts = COUNTING | {"targets": {"count": lambda decisions: decisions.hands.sum((2, 3))}}
    learner = learner_with("ppo.learning_rate=0.03", "ppo.minibatches=8", **parts)
    errors = [learner.update()["count_loss"] for _ in range(5)]
    assert errors[-1] < errors[0] * 0.2


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """Two workers with every kind of part, stopped by the callback."""
    folder, told = tmp_path_factory.mktemp("stopped"), []
    result = train(tiny(*TWO), folder, on_metrics=stop_after(3, told), **COUNTING)
    return folder, result, told


def test_a_callback_ends_the_run_with_its_bot_its_curve_and_its_result(stopped):
    folder, result, told = stopped
    assert result.decisions == told[2]["decisions"] == Checkpoint.load(folder).progress.decisions
    assert result.decisions < 1500
    assert [decisions for decisions, _ in read_result(folder).curve] == [0, result.decisions]
    logged = EventAccumulator(str(folder)).Reload().Scalars("train/count_loss")
    assert [each.value for each in logged] == pytest.approx([each["count_loss"] for each in told])


def test_what_a_callback_returns_never_stops_a_run(tmp_path):
    learn(tiny(), tmp_path, on_metrics=lambda _: True)
    assert Checkpoint.load(tmp_path).progress.decisions >= 1500


def test_two_workers_resume_with_their_parts_bit_for_bit(stopped, tmp_path):
    resumed = shutil.copytree(stopped[0], tmp_path / "resumed")
    min(resumed.glob("checkpoint-*")).replace(resumed / "checkpoint.safetensors")
    assert not same_state(resumed, stopped[0])
    learn(tiny(*TWO), resumed, resume=True, on_metrics=stop_after(2, []), **COUNTING)
    assert same_state(resumed, stopped[0])


class OtherPolicy(Counter, Contrary):
    pass


class OtherHead(Counter):
    def forward(self, tokens):
        said = super().forward(tokens)
        return said._replace(extras={"count": said.extras["count"].relu()})


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"network": OtherPolicy}, "its network is not what it was"),
        ({"network": OtherHead}, "its network is not what it was"),
        ({"targets": {"count": lambda d: first_suit(d).roll(1, 1)}}, "its target `count` is not"),
        ({"losses": {"count": lambda b: count_error(b) * 1.01}}, "its loss `count` is not"),
        ({"losses": COUNTING["losses"] | {"one": shuns_bidding_one}}, "`ppo.loss_weights`"),
        ({"losses": None, "targets": None}, "began with another `ppo.loss_weights`"),
    ],
)
def test_a_run_is_not_resumed_with_other_parts(stopped, changed, message):
    with refused(message):
        learn(tiny(), stopped[0], resume=True, **COUNTING | changed)


def test_a_runs_own_config_asks_for_its_losses(stopped):
    with refused("ppo.loss_weights.count: there is no such loss; pass it in `losses=`"):
        train(stopped[0] / "config.yaml", stopped[0], resume=True)


def test_a_subclass_is_never_taken_for_our_network_though_it_has_the_same_weights(tmp_path):
    config, own, ours = tiny("decisions=1"), tmp_path / "own", tmp_path / "ours"
    learn(config, own, network=Contrary)
    learn(config, ours)
    for use in (
        lambda: load_model(own),
        lambda: export(own, tmp_path / "bot.onnx"),
        lambda: learn(config, own, resume=True),
        lambda: learn(tiny(f"init={own}"), tmp_path / "next"),
    ):
        with refused('a network of your own, "Contrary"; pass it as `network=`'):
            use()
    with refused("its network is not what it was"):
        learn(config, ours, resume=True, network=Contrary)


def test_a_subclass_is_trained_through_its_own_forward():
    learner = learner_with(
        "reward=win", "ppo.learning_rate=0", "network.centred=false", network=Contrary
    )
    for weight in learner.model.network.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    told = learner.update()
    assert told["kl"] == pytest.approx(0, abs=1e-5)
    assert told["outcome_loss"] > 0


def test_a_subclass_is_exported_through_its_own_forward_and_under_other_names(stopped):
    model = load_model(stopped[0], network=Counter)
    bot = load_bot(stopped[0])
    expected = model(model.describe(VIEWS)).exp().detach().numpy()
    assert bot.act_with_probabilities(VIEWS)[1] == pytest.approx(expected, abs=1e-4)
    assert bot.metadata.origin["network"] == "Counter"
    names = [each.name for each in onnx.load(stopped[0] / "bot.onnx").graph.initializer]
    assert {name.split(".")[1] for name in names if name.startswith("policy.")} == {"own_network"}


def test_init_gives_a_subclass_the_weights_that_it_shares(tmp_path):
    ours = untrained(tiny(), tmp_path)
    config = tiny(f"init={tmp_path}", "decisions=1", "ppo.learning_rate=0")
    result = train(config, tmp_path / "run", network=OtherPolicy, quiet=True)
    weights = Checkpoint.load(result.bot.parent).part("model")
    assert weights.keys() - ours.state_dict().keys() == {
        "network.count.weight",
        "network.count.bias",
    }
    assert all(torch.equal(weights[name], old) for name, old in ours.state_dict().items())
    assert result.against_start.margin == 0
    shunned = torch.where(torch.from_numpy(VIEWS.legal()), ours(ours.describe(VIEWS)), 1).argmin(1)
    assert load_bot(result.bot).act(VIEWS).tolist() == shunned.tolist()


def test_init_names_the_weights_that_it_leaves_out_and_refuses_an_unrelated_network(
    stopped, caplog
):
    def first_checkpoint(network):
        config = load_config({"init": stopped[0]})
        return start_of(config, None, Parts(network)).first_checkpoint()

    assert first_checkpoint(Network).own_network is None
    assert "no place for the weights of network.count" in caplog.text

    class Unrelated(torch.nn.Module):
        def __init__(self, config):
            super().__init__()
            self.table = torch.nn.LazyLinear(config.trunk_width)
            self.moves = torch.nn.Linear(config.trunk_width, 27)

        def forward(self, tokens):
            return self.moves(self.table(tokens.table))

    with refused("init: its weights are of another network"):
        first_checkpoint(Unrelated)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"losses": shuns_bidding_one}, "losses= takes functions by name"),
        ({"losses": {"My Loss": shuns_bidding_one}}, "must be lower-case words"),
        ({"losses": {"value": shuns_bidding_one}}, '"value" is one of ours'),
        ({"losses": {"a": lambda batch: batch.log_probabilities}}, "32 decisions, not [32, 27]"),
        ({"losses": {"a": lambda batch: 0.5}}, "must return a tensor"),
        ({"losses": {"a": lambda batch: batch.weights}}, "since it has no gradient"),
        ({"losses": {"z": lambda a, b: a}}, 'losses: "z": the function must take a Minibatch'),
        ({**COUNTING, "targets": {"x": lambda: 1}}, '"x": the function must take the Decisions'),
        ({"on_metrics": lambda: 1}, "on_metrics: the function must take the metrics"),
        ({"network": lambda: 1}, "network: the function must take a NetworkConfig"),
        ({"network": torch.nn.Identity()}, "pass Identity uncalled"),
        ({"targets": {"a": first_suit}}, "no `losses` are given"),
        ({**COUNTING, "targets": {"a": lambda _: None}}, "a row for each decision, not"),
        ({**COUNTING, "targets": {"a": lambda _: [1, 2]}}, "not [2] for 32"),
    ],
)
def test_a_part_that_cannot_work_is_refused_before_any_work(tmp_path, parts, message):
    with refused(message):
        train(tiny(), tmp_path / "run", **parts)
    assert not (tmp_path / "run").exists()


def test_a_target_whose_rows_change_shape_is_named():
    targets = {"hand": lambda decisions: decisions.views.arrays()["hand"]}
    with refused('"hand" must return rows of one shape'):
        learner_with(targets=targets, losses={"one": shuns_bidding_one}).update()


def test_a_stored_digest_knows_a_network_a_target_and_a_loss():
    def digest(**changed):
        return start_of(tiny(), None, Parts(**COUNTING | changed)).digest()

    sample = ROOT / "tests/samples/digest_parts_v1.json"
    digest().require_same(sample)
    with refused("its loss `count` is not"):
        digest(losses={"count": lambda batch: -count_error(batch)}).require_same(sample)
