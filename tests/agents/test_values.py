"""Values in a reply, bots with the standings hidden, and what a review makes of both."""

import numpy as np
import onnx
import pytest

from contract import DOCS, SAMPLE, VECTORS, VIEW, each
from kachuful_agents import Bot, BotError, ValueArrays, evaluate, load_bot
from kachuful_agents.arena import review_match, win_chances
from kachuful_agents.bots import PointsBot
from kachuful_env import Match, View, ViewBatch
from playing import deal, finish, refused

STANDINGS = {"scores": [0, 5, 9, 0], "hands_left": 2}


def sample_with_values(path, per_move=2.0, outputs=("points", "makes", "win")):
    """The sample bot, expecting `per_move` points for each column, and `hands_left` / 8 to win."""
    added = onnx.parser.parse_graph(f"""
        added (int32[batch] hands_left) => (float[b, 27] points, float[b, 27] makes, float[b] win)
        <float[1, 27] columns = {{{", ".join(map(str, range(27)))}}}, float eight = {{8}},
         float hundred = {{100}}, float step = {{{per_move}}}, int64[1] second = {{1}}> {{
            left = Cast<to = 1>(hands_left)
            win = Div(left, eight)
            lefts = Unsqueeze(left, second)
            zeros = Sub(lefts, lefts)
            moves = Add(zeros, columns)
            points = Mul(moves, step)
            makes = Div(moves, hundred)
        }}""")
    model = onnx.load(SAMPLE)
    if "hands_left" not in [one.name for one in model.graph.input]:
        model.graph.input.extend(added.input)
    model.graph.initializer.extend(added.initializer)
    model.graph.node.extend(added.node)
    model.graph.output.extend(one for one in added.output if one.name in outputs)
    onnx.save(model, path)
    return path


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return sample_with_values(tmp_path_factory.mktemp("values") / "bot.onnx")


def test_a_reply_has_the_values_of_its_legal_moves_and_the_same_move(file):
    reply = load_bot(file).move(VIEW | STANDINGS).to_dict()
    values = {"points": {"4H": 2, "AH": 4}, "makes": {"4H": 0.01, "AH": 0.02}, "win": 0.25}
    assert reply == load_bot(SAMPLE).move(VIEW | STANDINGS).to_dict() | {"values": values}
    assert load_bot(file).move(VIEW | {"legal": ["AH"]}).to_dict()["values"] == {
        "points": {"AH": 4},
        "makes": {"AH": 0.02},
    }


@each(VECTORS["values"]["cases"])
def test_a_view_gets_the_vectors_values(case):
    values = load_bot(DOCS / "contract/values.onnx").move(case["view"]).to_dict()["values"]
    expected = case["reply"]["values"].items()
    assert values == {name: pytest.approx(v, abs=VECTORS["tolerance"]) for name, v in expected}


def test_a_batch_of_several_chunks_keeps_each_views_values(file):
    views = ViewBatch.of([View.from_dict(VIEW | {"hands_left": left}) for left in range(7)] * 80)
    assert (load_bot(file).act_with_values(views)[2].win * 8).tolist() == [*range(7)] * 80


def test_a_file_that_lacks_a_value_plays_without_any(tmp_path):
    path = sample_with_values(tmp_path / "bot.onnx", outputs=["points", "win"])
    assert load_bot(path).move(VIEW) == load_bot(SAMPLE).move(VIEW)


def test_values_that_are_not_numbers_are_refused(tmp_path):
    path = sample_with_values(tmp_path / "bot.onnx", per_move=3e38)
    with refused(f"{path}: is damaged: its values are not numbers", BotError):
        load_bot(path).move(VIEW)


def test_any_bot_can_be_named_with_the_standings_hidden(file):
    hidden = load_bot(f"{file}: Points")
    assert hidden.name == f"{file}:points"
    assert hidden.move(VIEW | STANDINGS) == load_bot(file).move(VIEW)
    assert evaluate("montecarlo:2:points", "montecarlo:2", {"max_hand": 2}, deals=2).margin == 0
    with refused('bot "champ" is unknown', BotError):
        load_bot("champ:points")


def test_a_bot_with_a_memory_keeps_it_with_the_standings_hidden(tmp_path):
    (tmp_path / "mine.py").write_text("""
from kachuful_agents import StatefulBot

class Mine(StatefulBot):
    hands = 0

    def choose(self, view):
        assert (view.hand_size, view.hands_left, any(view.scores)) == (self.hands + 1, None, False)
        return view.legal_moves[0]

    def on_hand_end(self, view, points):
        self.hands += 1
""")
    bot = f"{tmp_path / 'mine.py'}:Mine:points"
    assert evaluate(bot, "random", {"max_hand": 3}, deals=2).bids_made > 0


class Gambler(Bot):
    """Expects 3 points less of each later move. It takes the first, or when behind the last."""

    def act(self, views):
        behind = [view.scores[view.seat] < max(view.scores) for view in views]
        numbers = [list(view.move_numbers.values()) for view in views]
        return np.array([one[-late] for one, late in zip(numbers, behind, strict=True)])

    def act_with_values(self, views):
        points = np.tile(10.0 - 3 * np.arange(27), (len(views), 1))
        wins = [-1 if v.hands_left is None else 0.1 + v.scores[v.seat] / 100 for v in views]
        return self.act(views), None, ValueArrays(points, points * 0, np.array(wins))


def test_hiding_the_standings_leaves_the_callers_views_whole():
    views = ViewBatch.of([View.from_dict(VIEW | {"scores": [1, 0, 0, 0], "hands_left": 0})])
    assert (PointsBot(Gambler()).act(views)[0], Gambler().act(views)[0]) == (1, 2)


@pytest.fixture
def match():
    """Seat 0 wins the first hand 11 to 0. In the second, seat 1 bids 0 and seat 0 bids 2."""
    deals = [deal("AS", "2S"), deal("2C 3C", "2H 3H", dealer=0)]
    match = Match(players=2, schedule=[1, 2], hook=False, deals=deals, seed=0)
    for move in [1, 1, "AS", "2S", 0, 2, "3H", "2C", "2H", "3C"]:
        match.move(move)
    return match


def test_a_bot_that_is_no_search_and_no_bot_file_only_says_where_it_differs(match):
    review = review_match(match, Gambler())
    assert (review.searched, review.remarks[1, 0].advice.bid, review.mistakes) == (False, 2, [])
    assert not review_match(match, load_bot(SAMPLE)).searched


def test_the_chances_of_winning_follow_the_hands_and_end_with_the_result(match):
    expected = [[0.5, 0.5], [21 / 31, 10 / 31], [1, 0]]
    np.testing.assert_allclose(win_chances(match, Gambler()), expected)
    assert win_chances(match, load_bot("heuristic")) == []
    assert win_chances(Match(seed=0), Gambler()) == []
    assert win_chances(finish(Match(seed=0, target_score=10)), Gambler()) == []
