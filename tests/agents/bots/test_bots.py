"""What holds for every built-in bot, and how bots are named."""

import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import kachuful_env
from kachuful_agents import BotError, evaluate, load_bot
from kachuful_agents.bots import shipped_file
from kachuful_env import BatchEnv, Deal, Match, ViewBatch, ViewError
from oracle import Oracle
from playing import LARGEST, deal, finish, random_play, random_rules, refused, scripted

BOTS = ["random", "heuristic", "montecarlo:3"]


@pytest.fixture(scope="module")
def views():
    return [view for s in range(12) for view in random_play(Match(random_rules(s), seed=s))][::7]


@pytest.mark.parametrize("name", BOTS)
def test_a_bot_plays_legally_under_any_rules(name):
    bot, env = load_bot(name), BatchEnv([LARGEST, *map(random_rules, range(40))], seed=0)
    while len(rows := np.flatnonzero(~env.done)):
        views = env.views(rows)
        moves = bot.act(views)
        assert views.legal()[np.arange(len(rows)), moves].all()
        env.play(moves, rows)


@pytest.mark.parametrize("name", BOTS)
def test_a_move_depends_on_view_and_seed_and_never_on_the_batch(name, views):
    bot = load_bot(name, seed=4)
    together = bot.act(ViewBatch.of(views)).tolist()
    assert load_bot(name, seed=4).act(ViewBatch.of(views[::-1])).tolist() == together[::-1]
    assert [view.move_number(bot.move(view).value) for view in views] == together
    reseeded = load_bot(name, seed=5).act(ViewBatch.of(views)).tolist()
    assert (reseeded == together) == (name == "heuristic")


@pytest.mark.parametrize("name", BOTS)
@pytest.mark.parametrize("players", [2, 3, 7])
def test_a_bots_margin_against_itself_is_exactly_zero(name, players):
    result = evaluate(name, name, {"players": players, "max_hand": 4}, deals=5)
    assert (result.margin, result.margin_ci95, result.margin_per_hand) == (0, 0, 0)
    assert result.win_share == pytest.approx(1 / players)


@pytest.mark.parametrize(("name", "temperature"), [("random", 0), ("reference", 1)])
def test_a_view_that_recurs_in_another_deal_gets_a_fresh_draw(name, temperature):
    fixed = [deal("QS 2D", "3C 4H")]
    rules = {"players": 2, "schedule": [2]}
    views = [Match(rules, seed=seed, deals=fixed).view() for seed in range(1000)]
    bot = load_bot(name, temperature=temperature)
    moves, probabilities = bot.act_with_probabilities(ViewBatch.of(views))
    assert probabilities[0].max() < 0.93
    assert np.bincount(moves, minlength=3) / 1000 == pytest.approx(probabilities[0, :3], abs=0.05)


def test_in_a_small_game_the_margin_over_random_does_not_rest_on_its_seed():
    rules = {"players": 2, "schedule": [1], "lowest_number": 10}
    results = [
        evaluate("heuristic", load_bot("random", seed=s), rules, deals=5000) for s in range(6)
    ]
    assert np.std([each.margin for each in results]) < results[0].margin_ci95


def test_the_baselines_beat_random_play():
    for name in ("heuristic", "montecarlo:10"):
        result = evaluate(name, "random", deals=100)
        assert result.margin - result.margin_ci95 > 20


def with_hidden_cards_swapped(hand, seat, moves, oracle, rng):
    """Another deal that `seat` can't tell apart after `moves` plays, undealt cards included."""
    hands, played = [list(cards) for cards in hand.deal.hands], hand.plays[:moves]
    undealt = Counter(dict.fromkeys(oracle.suit, oracle.rules["decks"]))
    undealt.subtract([hand.deal.turned_up, *(card for cards in hands for card in cards)])
    for who, card in played:
        hands[who].remove(card)
    hidden = [cards for who, cards in enumerate(hands) if who != seat] + [list(undealt.elements())]
    for suit in dict.fromkeys(oracle.suit.values()):  # within suits, so that every play stays legal
        places = [(cs, at) for cs in hidden for at, c in enumerate(cs) if oracle.suit[c] == suit]
        shuffled = rng.sample([cards[at] for cards, at in places], len(places))
        for (cards, at), card in zip(places, shuffled, strict=True):
            cards[at] = card
    if not played:
        pool = rng.sample([c for cards in hidden for c in cards], sum(map(len, hidden)))
        for cards in hidden:
            cards[:] = [pool.pop() for _ in cards]
    for who, card in played:
        hands[who].append(card)
    return Deal(hand.deal.dealer, tuple(map(tuple, hands)), hand.deal.turned_up)


@pytest.mark.parametrize("seed", range(12))
def test_swapping_hidden_cards_changes_no_observation_mask_info_or_move(seed):
    fields, rng = random_rules(seed) | {"schedule": [3]}, random.Random(seed)
    hand = finish(Match(fields, seed=seed)).sheet[0]
    dealer, players = hand.deal.dealer, fields["players"]
    moves = [*hand.bids[dealer + 1 :], *hand.bids[: dealer + 1], *(c for _, c in hand.plays)]
    count = rng.randrange(3 * players)

    def seen(dealt, seat=None):
        env = kachuful_env.env(fields)
        env.reset(seed=seed)
        env._match = Match(fields, seed=seed, deals=[dealt])
        env._pass_turn()
        for move in moves[:count]:
            env.step(env.action_of(move))
        seat = env.match.turn if seat is None else seat
        view, agent = env.match.view(seat), f"player_{seat}"
        answers = [load_bot(name).move(view) for name in BOTS if view.legal_moves]
        known = [env.observe(agent), env.infos[agent], view._record.tobytes(), answers]
        return seat, known, env.state()

    for observer in (None, rng.randrange(players)):
        seat, known, state = seen(hand.deal, observer)
        other = with_hidden_cards_swapped(hand, seat, max(count - players, 0), Oracle(fields), rng)
        _, known_after, state_after = seen(other, seat)
        np.testing.assert_equal(known_after, known)
        assert not np.array_equal(state_after, state)


@pytest.mark.parametrize("name", ["heuristic", "montecarlo"])
@pytest.mark.parametrize(("bid", "card"), [(0, "9D"), (2, "KD")])
def test_a_bot_ducks_once_its_bid_is_made_and_wins_while_it_is_not(name, bid, card):
    match = scripted("10D 2C", "3D 3C", "9D KD", moves=f"0 0 {bid} 10D 3D", hook=False)
    assert load_bot(name).move(match.view()).card == card


def test_the_heuristic_bids_its_sure_tricks():
    match = scripted("AS KS QS", "2D 3C 4H", "5D 6D 7D")
    assert load_bot("heuristic").move(match.view()).bid == 3
    match.move(3)
    assert load_bot("heuristic").move(match.view()).bid == 0


def test_the_heuristic_bids_for_the_scoring_in_force():
    def total_bid(scoring):
        env = BatchEnv({"schedule": [5], "scoring": scoring}, 200, seed=0)
        return load_bot("heuristic").act(env.views()).sum()

    assert total_bid("eleven_times_bid") > total_bid("ten_plus_bid")
    assert total_bid({"made": 1, "zero_bid": 1000}) < total_bid("ten_plus_bid") / 4


def test_the_random_bot_makes_each_legal_move_as_often():
    views = BatchEnv({"schedule": [3]}, 4000, seed=0).views()
    assert np.bincount(load_bot("random").act(views)) == pytest.approx([1000] * 4, abs=100)
    reply = load_bot("random").move(views[0]).to_dict()
    assert set(reply) == {"bid", "probabilities"}
    assert reply["probabilities"] == dict.fromkeys("0123", 0.25)


def test_a_bot_refuses_a_view_that_is_not_to_move():
    with refused("it is not seat 1's turn", ViewError):
        load_bot("heuristic").move(scripted("AS", "KS").view(1))


def test_bot_names_are_read_in_any_spelling():
    assert [load_bot(name).name for name in (" Heuristic", "Monte-Carlo:7")] == [
        "heuristic",
        "montecarlo:7",
    ]
    assert (load_bot("montecarlo").samples, load_bot("montecarlo:7").samples) == (100, 7)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("heuristc", 'did you mean "heuristic"?'),
        ("", "choose from random, heuristic"),
        ("montecarlo:0", "samples must be a whole number from 1 to 100000"),
        ("missing.onnx", "missing.onnx: there is no such file or folder"),
        ("~nobody-at-all/bot.onnx", "there is no such file or folder"),
        pytest.param("x" * 5000, "too long", id="long name"),
        (None, "a bot is a name, a path or a Bot, not null"),
    ],
)
def test_a_bad_bot_name_is_refused(name, message):
    with refused(message):
        load_bot(name)


def test_a_folder_without_a_bot_file_is_refused(tmp_path):
    with refused("holds no bot.onnx", BotError):
        load_bot(tmp_path)


def test_a_path_is_the_path_and_a_name_that_could_be_either_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("champion").mkdir()
    assert load_bot("champion").name == "champion"
    shutil.copy(shipped_file("easy.onnx"), "champion/bot.onnx")
    for name in ("champion", "champion:points", "search:champion"):
        with refused("write ./champion for yours, or builtin:champion for ours", BotError):
            load_bot(name)
    easy = load_bot("easy").metadata
    assert load_bot("./champion").metadata == load_bot(Path("champion")).metadata == easy
    assert load_bot("builtin:champion").metadata != easy
    assert load_bot("builtin:montecarlo:7").samples == 7
