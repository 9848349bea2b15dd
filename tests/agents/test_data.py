"""Datasets hold what the environments would have shown and paid, and are written whole."""

import json
import shlex
import shutil
import sys
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import kachuful_env
from commanding import kachuful
from kachuful_agents import (
    Bot,
    BotError,
    evaluate,
    load_bot,
    load_dataset,
    make_dataset,
    to_action_probabilities,
    to_actions,
    to_moves,
)
from kachuful_agents.bots import MatchSeating
from kachuful_env import BatchEnv, IllegalMoveError, Match, Record, ViewBatch, save_records
from kachuful_env.support import sole_writer
from kachuful_env.views import encoding_of
from playing import refused
from remembering import Diarist

SAMPLE = Path(__file__).parents[1] / "samples/dataset_v1"
TINY = {"players": 2, "schedule": [1, 2], "suits": 2, "ranks": 3}
ODD = {"players": 3, "schedule": [1, 4, 2], "decks": 2, "ranks": 3, "trumps": "turn_up"}
ENDLESS = TINY | {"scoring": {"per_miss": 1}, "schedule": [1], "target_score": 5}
BIDS_ZERO = """
import json, sys
for line in sys.stdin:
    print(json.dumps({"bid": 0}), flush=True)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_shards(monkeypatch):
    for module in ("playing", "writing"):
        monkeypatch.setattr(f"kachuful_agents.data.{module}.SHARD_BYTES", 20_000)


def program(code):
    return "cmd:" + shlex.join([sys.executable, "-S", "-c", code])


def everything(data, **options):
    return data.read(**options) | {"hands": data.read_hidden(**options)}


def played_out(match, moves=10_000):
    while moves and not match.over:
        match.move(match.legal_moves[-1])
        moves -= 1
    return match


def episodes_in(env, rng):
    """Each seat's rows of a random match, from what the PettingZoo environment tells that seat."""
    players = env.rules.players
    episodes = {agent: [] for agent in env.agents}
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        if episodes[agent]:
            episodes[agent][-1] |= {"rewards": reward, "terminals": terminated}
            episodes[agent][-1] |= {"timeouts": truncated}
        if terminated or truncated:
            env.step(None)
            continue
        seat = env.match.turn
        legal = np.flatnonzero(seen["action_mask"])
        hands = env.state()[env.encoding.size :].reshape(players, -1)
        row = {"observations": seen["observation"], "masks": seen["action_mask"], "seats": seat}
        row |= {"actions": rng.choice(legal), "forced": len(legal) == 1}
        row |= {"hands": np.roll(hands, -seat, axis=0), "hand_numbers": env.match.hand.number}
        row |= {"hand_ends": not env.view(agent).bidding and len(env.view(agent).hand) == 1}
        episodes[agent].append(row)
        env.step(row["actions"])
    for rows in episodes.values():
        for place, row in enumerate(rows):
            in_hand = [each for each in rows if each["hand_numbers"] == row["hand_numbers"]]
            row["returns"] = sum(each["rewards"] for each in rows[place:])
            row["hand_returns"] = sum(each["rewards"] for each in in_hand)
    return list(episodes.values())


def without_forced(episode):
    kept = []
    for row in episode:
        if not row["forced"]:
            kept.append(dict(row))
        elif kept:
            for name in ("rewards", "terminals", "timeouts", "hand_ends"):
                kept[-1][name] += row[name]
    return [row | {"hand_ends": bool(row["hand_ends"])} for row in kept]


@pytest.mark.parametrize(
    ("rules", "reward"),
    [(ODD, "margin"), (TINY | {"target_score": 30}, "win"), (TINY | {"schedule": [1]}, "points")],
)
def test_rows_are_what_the_environment_shows_and_pays_each_seat(rules, reward, small_shards):
    env = kachuful_env.env(rules, reward=reward)
    rng = np.random.default_rng(0)
    episodes = []
    matches = []
    for number in range(6):
        env.reset(seed=number)
        for episode in episodes_in(env, rng):
            episodes.append([row | {"matches": number} for row in episode])
        matches.append(env.match)
    save_records("games.jsonl", matches)
    data = make_dataset("data", records="games.jsonl", reward=reward)

    for skip_forced, keep in (False, list), (True, without_forced):
        rows = [row for episode in episodes for row in keep(episode)]
        arrays = everything(data, skip_forced=skip_forced)
        for name in rows[0]:
            np.testing.assert_allclose(arrays[name], [row[name] for row in rows], err_msg=name)


@pytest.mark.parametrize(
    ("rules", "reward"), [(ODD, "margin"), (ODD | {"target_score": 25}, "win")]
)
def test_bots_at_one_table_give_the_rows_of_the_same_matches_played_singly(
    rules, reward, small_shards, diaries
):
    bots = [load_bot("random"), load_bot("heuristic"), Diarist()]
    data = make_dataset("data", bots, rules, matches=4, seed=7, reward=reward)
    assert len(diaries) == 4
    assert data.shards > 1
    assert data.manifest.draws_moves == (True, False, False)

    records = []
    for number in range(4):
        match = Match(rules, seed=7, number=10_000_000 + number)
        seated = {seat: bots[(number + seat) % 3] for seat in range(3)}
        seating = MatchSeating(seated)
        while not match.over:
            match.move(seating.move(match.view()).value)
            seating.follow(match)
        records.append(Record(match, [bot.name for bot in seated.values()]))
    save_records("games.jsonl", records)
    replayed = make_dataset("replayed", records="games.jsonl", reward=reward)

    ours = everything(data)
    theirs = everything(replayed)
    for name in ours.keys() - {"probabilities", "has_probabilities", "movers"}:
        np.testing.assert_array_equal(ours[name], theirs[name], name)
    movers = np.array(data.names)[ours["movers"]]
    assert movers.tolist() == np.array(replayed.names)[theirs["movers"]].tolist()

    given = ours["has_probabilities"]
    uniform = ours["masks"] / ours["masks"].sum(axis=1, keepdims=True)
    assert given.tolist() == (ours["forced"] | (movers == "random")).tolist()
    np.testing.assert_allclose(ours["probabilities"][given], uniform[given], rtol=1e-6)
    assert np.isnan(ours["probabilities"][~given]).all()
    assert theirs["has_probabilities"].tolist() == theirs["forced"].tolist()


def test_a_trained_bot_plays_its_likeliest_action_unless_given_a_temperature():
    for temperature in (0, 1):
        data = make_dataset(f"at{temperature}", "easy", matches=3, temperature=temperature)
        arrays = data.read("probabilities", "actions")
        chances = arrays["probabilities"]
        likeliest = chances[np.arange(len(chances)), arrays["actions"]] == chances.max(axis=1)
        assert likeliest.all() == (temperature == 0)
        assert data.manifest.draws_moves == (temperature == 1,)


def test_an_idle_temperature_or_a_wrong_source_is_refused_before_any_folder_is_made():
    for bot in ("heuristic", "random", load_bot("easy")):
        with refused("temperature: can't take effect"):
            make_dataset("new/data", bot, temperature=1)
    with refused("champoin"):
        make_dataset("new/data", "champoin")
    with refused("nowhere.jsonl"):
        make_dataset("new/data", records="nowhere.jsonl")
    assert not Path("new").exists()
    make_dataset("new/data", ["easy:points", "heuristic"], TINY, matches=1, temperature=1)


def test_an_outside_program_is_recorded_without_probabilities():
    rules = {"players": 2, "schedule": [1], "hook": False}
    arrays = make_dataset("data", program(BIDS_ZERO), rules, matches=3).read(skip_forced=True)
    assert arrays["actions"].tolist() == [0] * 6
    assert not arrays["has_probabilities"].any()


def test_a_match_that_is_cut_off_ends_in_timeouts_and_pays_no_winner():
    arrays = make_dataset("data", "random", ENDLESS, matches=1, reward="win").read()
    assert np.flatnonzero(arrays["timeouts"]).tolist() == [399, 799]
    assert not arrays["terminals"].any()
    assert not arrays["returns"].any()


def test_a_match_that_duplicate_play_repeats_is_kept_once():
    rules = TINY | {"schedule": [1], "suits": 1, "ranks": 2}  # so that others are alike by chance
    evaluate("heuristic", "heuristic", rules, deals=10, record="games.jsonl")
    printed = kachuful("dataset", "--records", "games.jsonl", "games.jsonl", "--out", "data")
    assert printed.splitlines() == [
        "wrote 40 moves of 10 matches to data, in 1 shard",
        "left out 30 repeats of those matches",
    ]


def test_an_unfinished_record_gives_its_finished_hands_and_names_a_stand_in(caplog):
    match = played_out(Match(TINY, seed=0), moves=5)
    opener = match.sheet[0].bidding_order[0]
    save_records("games.jsonl", [Record(match, ["A", "B"], {(0, 0): "C"}), Match(TINY, seed=1)])
    data = make_dataset("data", records="games.jsonl")
    arrays = data.read()
    movers = ["A", "A", "B", "B"]
    movers[2 * opener] = "C"
    assert [data.names[mover] for mover in arrays["movers"]] == movers
    assert arrays["timeouts"].tolist() == [False, True, False, True]
    assert arrays["rewards"][[1, 3]].tolist() == match.scores
    assert "2 unfinished records" in caplog.text


def test_moves_and_actions_convert_as_single_views_say():
    env = BatchEnv(ODD, 8, seed=0)
    bot = load_bot("random")
    while not env.done.all():
        views = env.views()
        moves, chances = bot.act_with_probabilities(views)
        actions = to_actions(views, moves)
        assert to_moves(views, actions).tolist() == moves.tolist()
        assert [
            view.move_number(view.move_of(a)) for view, a in zip(views, actions, strict=True)
        ] == moves.tolist()
        weights = chances * np.arange(1, 28)
        for view, given, spread in zip(
            views, weights, to_action_probabilities(views, weights), strict=True
        ):
            wanted = np.zeros(env.encoding.actions)
            for move, number in view.move_numbers.items():
                wanted[encoding_of(view.rules).action_of(move, view)] = given[number]
            np.testing.assert_allclose(spread, wanted, rtol=1e-6)
        env.step(actions)


def test_what_is_illegal_or_has_no_common_index_is_not_converted():
    views = BatchEnv(TINY, 2, seed=0).views()
    for convert in (to_actions, to_moves):
        for number in (-1, 2, 99):
            with refused(f"{number} is illegal in view 1", IllegalMoveError):
                convert(views, [0, number])
        with refused("a whole number for each of 2 views"):
            convert(views, [0.0, 1.0])
    with refused("share no actions"):
        to_actions(ViewBatch.of([views[0], Match(seed=0).view()]), [0, 0])


def test_memory_does_not_grow_with_the_matches(monkeypatch):
    for module in ("playing", "writing"):
        monkeypatch.setattr(f"kachuful_agents.data.{module}.SHARD_BYTES", 2**19)
    peaks = []
    for matches in (1, 40, 160):  # the first loads the kernels
        tracemalloc.start()
        make_dataset(str(matches), "random", {"max_hand": 2}, matches=matches)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


class Faulty(Bot):
    """Plays as `random` until its `patience` runs out, and then gives `answer`."""

    def __init__(self, patience, answer):
        self.patience = patience
        self.answer = answer

    def act(self, views):
        raise NotImplementedError

    def act_with_probabilities(self, views):
        self.patience -= 1
        moves, chances = load_bot("random").act_with_probabilities(views)
        return (moves, chances) if self.patience > 0 else self.answer(moves, chances)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda moves, chances: (moves + 9, None), "Faulty: played illegally"),
        (lambda moves, chances: (moves, chances * 2), "Faulty: its probabilities"),
        (lambda moves, chances: (moves, chances * np.nan), "Faulty: its probabilities"),
        (lambda moves, chances: (moves, chances[:, :3]), "Faulty: its probabilities"),
    ],
)
def test_a_bot_that_fails_after_some_shards_leaves_nothing(answer, message, small_shards):
    with refused(message, BotError):
        make_dataset("data", Faulty(20, answer), TINY, matches=100)
    assert list(Path().iterdir()) == []


def test_a_folder_is_never_overwritten_or_shared_but_a_killed_writers_is_replaced():
    Path(".data.kachuful-partial").mkdir()
    Path(".data.kachuful-partial/00007.npz").touch()
    with sole_writer(Path("data")), refused("another process is writing it"):
        make_dataset("data", "random", TINY, matches=1)
    make_dataset("data", "random", TINY, matches=1)
    with refused("data: already exists"):
        make_dataset("data", "random", TINY, matches=2)
    files = sorted(path.as_posix() for path in Path().rglob("*.*"))
    assert files == ["data/00000.npz", "data/dataset.json", "data/hidden/00000.npz"]
    assert load_dataset("data").manifest.matches == 1


def test_sizes_beyond_the_disk_or_the_memory_are_refused(small_shards, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=10**8))
    with refused("but the disk has 0.1 GB free"):
        make_dataset("data", "random", TINY, matches=10_000_000)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    assert len(load_dataset(SAMPLE).read("actions")["actions"]) == 20
    with refused("read one shard at a time"):
        load_dataset(SAMPLE).read()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("random --matches 0", "matches must be a whole number from 1 to 10000000, not 0"),
        ("random --matches 1000000000000", "matches must be a whole number from 1"),
        ("random --reward pionts", 'did you mean "points"?'),
        ("random heuristik", 'did you mean "heuristic"?'),
        ("two.jsonl", "add --records"),
        ("--records two.jsonl --matches 5", "matches: is only for bots"),
        ("--records two.jsonl --players 2", "rules: is only for bots"),
        ("--records two.jsonl none.jsonl", "none.jsonl: there is no such file"),
        ("--records two.jsonl hookless.jsonl", "hookless.jsonl: match 1 has hook: false, but"),
        ("--records joined.jsonl", "joined.jsonl: match 2 has hook: false, but"),
        ("--records damaged.jsonl", "damaged.jsonl: line 3: the seat must be"),
        ("--records begun.jsonl", "the records hold no finished hand"),
    ],
)
def test_bad_input_ends_with_one_line_and_leaves_nothing(words, message):
    two = Record(played_out(Match(TINY, seed=0))).to_text()
    hookless = Record(played_out(Match(TINY, seed=0, hook=False))).to_text()
    texts = {"two": two, "hookless": hookless, "joined": two + hookless}
    texts["damaged"] = two.replace('"seat": ', '"seat": 1234', 1)
    texts["begun"] = Record(Match(TINY, seed=0)).to_text()
    for name, text in texts.items():
        Path(f"{name}.jsonl").write_text(text)
    ending = kachuful("dataset", *words.split(), "--out", "data")
    assert ending.startswith("error: ")
    assert message in ending
    assert len(list(Path().iterdir())) == len(texts)


def test_the_command_writes_today_what_the_stored_sample_holds():
    rules = ["--players", 2, "--schedule", "1,2", "--suits", 2, "--ranks", 3]
    options = ["--matches", 2, "--reward", "margin", "--out", "new/data", "--json"]
    printed = kachuful("dataset", "random", "heuristic", *rules, *options)
    assert json.loads(printed) == json.loads((SAMPLE / "dataset.json").read_text())
    today = everything(load_dataset("new/data"))
    for name, stored in everything(load_dataset(SAMPLE)).items():
        np.testing.assert_array_equal(today[name], stored, name, strict=True)


def test_hidden_cards_are_given_only_on_request_and_may_be_deleted():
    shutil.copytree(SAMPLE, "data", ignore=shutil.ignore_patterns("hidden"))
    data = load_dataset("data")
    with np.load("data/00000.npz") as shard:
        assert set(shard) == set(data.read())
        assert "hands" not in shard
    with refused("only read_hidden gives it"):
        data.read("hands")
    with refused("00000.npz: can't be read"):
        data.read_hidden()


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("dataset.json", lambda old: old[:50], "dataset.json: not valid JSON"),
        ("dataset.json", lambda old: old.replace(b'"version": 1', b'"version": 2'), "is newer"),
        ("dataset.json", lambda old: old.replace(b'"ranks": 3', b'"ranks": 4'), "does not fit"),
        ("00000.npz", lambda old: old[:-100], "00000.npz: is damaged"),
        ("00000.npz", lambda old: old[:200] + b"wrong" + old[205:], "00000.npz: is damaged"),
    ],
)
def test_a_damaged_or_newer_dataset_is_refused(file, change, message):
    shutil.copytree(SAMPLE, "data")
    Path("data", file).write_bytes(change(Path("data", file).read_bytes()))
    with refused(message):
        load_dataset("data").read()


def test_a_pickle_in_a_shard_is_not_loaded():
    class Marker:
        def __reduce__(self):
            return Path.touch, (Path("unpickled"),)

    shutil.copytree(SAMPLE, "data")
    np.savez("data/00000.npz", actions=np.array([Marker()] * 20))
    with refused("is damaged"):
        load_dataset("data").read("actions")
    assert not Path("unpickled").exists()
