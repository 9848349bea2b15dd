"""The Gymnasium environments, single and vector."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from kachuful_agents import SimpleBot, load_bot
from kachuful_agents.gym.forfeit import warn_of_unmasked_play
from kachuful_env import IllegalMoveError, KachufulError, Match
from playing import Always, random_rules, refused

ID = "kachuful_agents:Kachuful-v0"
MISSES_COST = {"made": 5, "per_miss": 2}
NEVER_ENDS = {"players": 2, "schedule": [1], "target_score": 1_000_000}


class Counting(SimpleBot):
    def __init__(self):
        self.seats, self.closed = [], False

    def choose(self, view):
        self.seats.append(view.seat)
        return view.legal_moves[0]

    def close(self):
        self.closed = True


@pytest.fixture(scope="module")
def easy():
    return load_bot("easy", temperature=1, seed=3)


def make(**options):
    return gymnasium.make(ID, **options).unwrapped


def play_out(env):
    """The steps of an episode in which the learner makes its first legal move."""
    steps = [env.step(env.action_masks().argmax())]
    while not any(steps[-1][2:4]):
        steps.append(env.step(env.action_masks().argmax()))
    return steps


def test_the_id_is_registered_without_torch():
    code = (
        f"import sys, gymnasium; gymnasium.make_vec({ID!r}, 2).reset(); "
        f"gymnasium.make({ID!r}).reset(); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("options", [{}, {"players": 7, "opponents": ["random", "heuristic"]}])
def test_gymnasiums_checker_has_no_complaint(options):
    env = make(**options)
    check_env(env)
    assert env.observation_space.shape == (env.encoding.size,)


def test_an_episode_is_the_match_that_the_bots_would_play():
    env, bot, match = make(), load_bot("heuristic"), Match(seed=5)
    env.reset(seed=5)
    total = 0
    while not env.match.over:
        total += env.step(env.action_of(bot.move(env.view()).value))[1]
    while not match.over:
        match.move(bot.move(match.view()).value)
    assert env.match.scores == match.scores
    assert total == match.scores[0]


def test_the_mask_marks_the_legal_moves():
    env = make(schedule=[7])
    _, info = env.reset(seed=0)
    while not env.match.over:
        legal = {env.action_of(move) for move in env.view().legal_moves}
        assert set(np.flatnonzero(env.action_masks())) == legal
        assert set(np.flatnonzero(info["action_mask"])) == legal
        info = env.step(env.action_space.sample(info["action_mask"]))[4]
        assert info["illegal_action"] is False


@pytest.mark.parametrize(
    ("options", "forfeit"),
    [
        ({}, -1),
        ({"reward": "win"}, -1),
        ({"reward": "margin"}, -11 * 28 - 1),
        ({"scoring": MISSES_COST}, -2 * 28 - 1),
        ({"scoring": MISSES_COST, "reward": "margin", "schedule": [3]}, -6 - 5 - 1),
        ({**NEVER_ENDS, "scoring": MISSES_COST}, -2 * 200 - 1),
    ],
)
def test_an_illegal_action_costs_more_than_the_worst_play(options, forfeit):
    env, vector = make(**options), gymnasium.make_vec(ID, 1, **options)
    env.reset(seed=0)
    _, reward, terminated, truncated, info = env.step(env.action_masks().argmin())
    assert (reward, terminated, truncated, info["illegal_action"]) == (forfeit, True, False, True)
    with refused("call reset()"):
        env.step(0)

    vector.reset(seed=0)
    _, rewards, terminated, _, infos = vector.step([-1])
    assert (rewards[0], terminated[0], infos["illegal_action"][0]) == (forfeit, True, True)


def test_the_forfeit_counts_only_the_hands_to_come():
    options = {"schedule": [1, 3], "scoring": MISSES_COST}
    env, vector = make(**options), gymnasium.make_vec(ID, 1, **options)
    env.reset(seed=0)
    vector.reset(seed=0)
    for _ in range(2):
        env.step(env.action_masks().argmax())
        vector.step(vector.action_masks().argmax(1))
    assert env.step(999)[1] == vector.step([999])[1][0] == -2 * 3 - 1


def test_an_illegal_action_can_raise_and_change_nothing():
    env = make(illegal_action="raise")
    env.reset(seed=0)
    before = env.view()
    with refused("the legal actions are", IllegalMoveError):
        env.step(59)
    assert env.view() == before

    raising, untouched = (gymnasium.make_vec(ID, 2, illegal_action="raise") for _ in range(2))
    raising.reset(seed=0)
    legal = untouched.reset(seed=0)[1]["action_mask"].argmax(1)
    with refused("table 1: action 59", IllegalMoveError):
        raising.step([legal[0], 59])
    assert np.array_equal(raising.step(legal)[0], untouched.step(legal)[0])


def test_a_match_cut_off_is_truncated_and_not_terminated():
    env, vector = make(**NEVER_ENDS), gymnasium.make_vec(ID, 1, **NEVER_ENDS)
    env.reset(seed=0)
    vector.reset(seed=0)
    steps = play_out(env)
    for _ in steps:
        last = vector.step(vector.action_masks().argmax(1))
    assert steps[-1][2:4] == (last[2][0], last[3][0]) == (False, True)


@pytest.mark.parametrize("seed", range(12))
def test_the_vector_env_agrees_with_the_single_one_through_a_restart(seed):
    options = {"rules": random_rules(seed), "reward": ["points", "margin", "win"][seed % 3]}
    env, vector = make(**options), gymnasium.make_vec(ID, 1, **options)
    assert np.array_equal(env.reset(seed=seed)[0], vector.reset(seed=seed)[0][0])
    for single in play_out(env):
        batched = vector.step(vector.action_masks().argmax(1))
        assert all(np.array_equal(a, b[0]) for a, b in zip(single[:4], batched[:4], strict=True))
        assert np.array_equal(single[4]["action_mask"], batched[4]["action_mask"][0])
    observations, rewards, terminated, truncated, _ = vector.step([-1])
    assert np.array_equal(env.reset()[0], observations[0])
    assert (rewards[0], terminated[0], truncated[0]) == (0, False, False)


def test_opponents_are_asked_about_many_tables_at_once():
    class Batched(Counting):
        def act(self, views):
            sizes.append(len(views))
            return super().act(views)

    sizes = []
    gymnasium.make_vec(ID, 64, opponents=Batched()).reset(seed=0)
    assert len(sizes) == 3
    assert sum(sizes) > 64


def test_vector_wrappers_see_each_episodes_return(easy):
    vector = gymnasium.make_vec(ID, 8, schedule=[2, 1], opponents=easy)
    wrapped = gymnasium.wrappers.vector.RecordEpisodeStatistics(vector)
    (observations, infos), totals = wrapped.reset(seed=1), np.zeros(8)
    for _ in range(5):
        observations, rewards, _, _, infos = wrapped.step(infos["action_mask"].argmax(1))
        totals += rewards
    assert observations in vector.observation_space
    assert totals.any()
    assert np.array_equal(infos["episode"]["r"], totals)


@pytest.mark.parametrize("episode", ["hand", "match"])
def test_with_forced_moves_skipped_every_turn_is_a_choice(episode):
    vector = gymnasium.make_vec(ID, 32, schedule=[1, 3], episode=episode, skip_forced=True)
    vector.reset(seed=0)
    ended = np.zeros(32, bool)
    for _ in range(12):
        masks = vector.action_masks()
        assert (masks.sum(1)[~ended] > 1).all()
        ended = vector.step(masks.argmax(1))[2]


def test_points_won_before_the_first_choice_are_still_paid():
    options = {"players": 2, "schedule": [1, 2], "scoring": {"per_trick": 1}}
    totals = []
    for skip_forced in (False, True):
        vector = gymnasium.make_vec(ID, 32, skip_forced=skip_forced, **options)
        vector.reset(seed=0)
        total, ended = np.zeros(32), np.zeros(32, bool)
        while not ended.all():
            _, rewards, terminated, _, _ = vector.step(vector.action_masks().argmax(1))
            total += rewards * ~ended
            ended |= terminated
        totals.append(total)
    assert np.array_equal(*totals)


@pytest.mark.parametrize("vector", [False, True])
def test_each_seat_draws_from_the_list_and_given_bots_stay_open(vector):
    bots = [Counting(), Counting()]
    env = gymnasium.make_vec(ID, 1, opponents=bots) if vector else make(opponents=bots)
    for seed in range(40):
        env.reset(seed=seed)
    env.close()
    assert [set(bot.seats) for bot in bots] == [{1, 2, 3}] * 2
    assert not any(bot.closed for bot in bots)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponents": []}, "opponents: the list is empty"),
        ({"opponents": "heuristc"}, 'did you mean "heuristic"'),
        ({"illegal_action": "ignore"}, "illegal_action: "),
        ({"playrs": 3}, 'did you mean "players"'),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with refused(message):
        make(**options)
    with refused(message):
        gymnasium.make_vec(ID, 2, **options)


def test_what_is_no_action_at_all_raises():
    env, vector = make(), gymnasium.make_vec(ID, 2)
    with refused("call reset() first"):
        vector.step([0, 0])
    env.reset(seed=0)
    vector.reset(seed=0)
    with refused('action "AS" is illegal'):
        env.step("AS")
    with refused("actions must be 2 whole numbers"):
        vector.step([0.0, 1.0])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("vector", [False, True])
def test_a_copy_made_in_mid_match_goes_on_identically(vector, clone, easy):
    options = {"opponents": ["random", "heuristic", easy]}
    env = gymnasium.make_vec(ID, 2, **options) if vector else make(**options)
    env.reset(seed=0)
    twin = clone(env)
    for _ in range(10):
        action = env.action_masks().argmax(-1)
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])


def bidders():
    """Rules and opponents under which each rival's bid is its position among the opponents."""
    zero, one, two = map(Always, range(3))
    two.name = "two"
    return {"opponents": [zero, one, zero, two], "schedule": [2], "hook": False}


def test_the_info_says_which_opponent_each_seat_drew():
    env, tables = make(**bidders()), set()
    assert env.opponent_names == ["Always", "Always", "two"]
    for seed in range(4):
        drawn = env.reset(seed=seed)[1]["opponents"].tolist()
        assert all(step[4]["opponents"].tolist() == drawn for step in play_out(env))
        assert drawn == [-1, *env.match.sheet[0].bids[1:]]
        tables.add(tuple(drawn))
    assert len(tables) > 1


def test_the_vector_info_says_who_sits_now_and_the_final_info_who_sat_before():
    envs = gymnasium.make_vec(ID, 8, autoreset_mode="SameStep", record=True, **bidders())
    assert envs.opponent_names == ["Always", "Always", "two"]
    _, infos = envs.reset(seed=0)
    tables = []
    for _ in range(2):
        drawn = infos["opponents"]
        envs.step(envs.action_masks().argmax(1))
        assert drawn.tolist() == [[-1, *envs.match(row).hand.bids[1:]] for row in range(8)]
        for _ in range(2):
            *_, infos = envs.step(envs.action_masks().argmax(1))
        assert np.array_equal(infos["final_info"]["opponents"], drawn)
        tables.append(drawn.tolist())
    assert tables[0] != tables[1]


def test_a_recorded_table_of_the_vector_env_gives_its_match():
    envs = gymnasium.make_vec("kachuful_agents:Kachuful-v0", 2, max_hand=2, record=True)
    _, infos = envs.reset(seed=0)
    total, terminated = 0, [False]
    while not terminated[0]:
        _, rewards, terminated, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
        total += rewards[0]
    match = envs.unwrapped.match(0)
    assert (match.over, len(match.sheet), match.scores[0]) == (True, 2, total)


def test_gymnasium_collects_a_frame_for_each_step_as_its_video_recorder_does():
    env = gymnasium.make(ID, render_mode="rgb_array", schedule=[1])
    env = gymnasium.wrappers.RenderCollection(env)
    _, info = env.reset(seed=0)
    for _ in ("bid", "card"):
        *_, info = env.step(info["action_mask"].argmax())
    frames = env.render()
    assert [(frame.shape, frame.dtype) for frame in frames] == [((800, 1280, 3), np.uint8)] * 3
    assert len({frame.tobytes() for frame in frames}) == 3
    assert env.metadata["render_fps"] > 0


@pytest.mark.parametrize("limit", [None, 3, 5])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_and_step_limit_is_as_gymnasiums_own(mode, limit):
    options = {"schedule": [1, 2], "max_episode_steps": limit}
    native = gymnasium.make_vec(ID, 1, autoreset_mode=mode, **options)
    own = gymnasium.make_vec(ID, 1, "sync", {"autoreset_mode": mode}, **options)
    assert native.metadata["autoreset_mode"] == mode
    assert data_equivalence(native.reset(seed=0), own.reset(seed=0))
    for step in range(14):
        actions = native.action_masks().argmax(1) if step != 12 else np.array([59])
        found = native.step(actions)
        assert data_equivalence(found, own.step(actions))
        if mode == AutoresetMode.DISABLED and (ended := found[2] | found[3]).any():
            with refused("table 0 has finished"):
                native.step(actions)
            assert data_equivalence(
                *(e.reset(options={"reset_mask": ended}) for e in (native, own))
            )


def test_a_reset_mask_restarts_only_its_tables():
    vector = gymnasium.make_vec(ID, 2, autoreset_mode="Disabled")
    with refused("the first reset() must be of every table"):
        vector.reset(options={"reset_mask": [True, False]})
    before = vector.reset(seed=0)[0]
    after = vector.reset(options={"reset_mask": [True, False]})[0]
    assert (before == after).all(1).tolist() == [False, True]
    with refused("True or False for each table"):
        vector.reset(options={"reset_mask": [1, 0]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"autoreset_mode": "same_step"}, 'did you mean "SameStep"'),
        ({"max_episode_steps": 0}, "max_episode_steps must be"),
        ({"render_mode": "ansi", "episode": "hand"}, 'needs episode="match"'),
    ],
)
def test_a_bad_argument_of_the_vector_env_is_named(options, message):
    with refused(message):
        gymnasium.make_vec(ID, 2, **options)


@pytest.mark.parametrize("mode", ["ansi", "human"])
def test_the_vector_env_renders_each_table_as_the_single_one_does(mode, capsys):
    single, vector = make(render_mode="ansi"), gymnasium.make_vec(ID, 2, render_mode=mode)
    single.reset(seed=0)
    vector.reset(seed=0)
    frames = vector.render() if mode == "ansi" else capsys.readouterr().out.strip().split("\n\n")
    assert [frame == single.render() for frame in frames] == [True, False]


def test_forfeits_are_warned_of_only_in_a_row_and_only_once(caplog):
    warn_of_unmasked_play.cache_clear()
    env, warnings = make(schedule=[1]), []
    for forfeits in (True, True, False, True, True, True, True):
        env.reset()
        env.step(59) if forfeits else play_out(env)
        warnings.append(len(caplog.records))
    assert warnings == [0, 0, 0, 0, 0, 1, 1]


def test_a_reward_function_pays_the_learner_and_its_forfeit_is_one():
    options = {"schedule": [1], "reward": lambda bids, *_: bids + 7.5, "hook": False}
    one, many = (
        gymnasium.make("Kachuful-v0", **options),
        gymnasium.make_vec("Kachuful-v0", 1, **options),
    )
    mask = one.reset(seed=0)[1]["action_mask"]
    many.reset(seed=0)
    for paid in (0, 7.5):
        action = mask.argmax()
        _, reward, _, _, info = one.step(action)
        assert reward == many.step([action])[1][0] == paid
        mask = info["action_mask"]
    assert one.step(one.reset()[1]["action_mask"].argmin())[1] == -1


def test_a_bad_reward_function_is_not_blamed_on_an_opponent():
    envs = gymnasium.make_vec("Kachuful-v0", 1, reward=lambda *_: 0, schedule=[1], record=True)
    masks = envs.reset(seed=0)[1]["action_mask"]
    masks = envs.step(masks.argmax(axis=1))[-1]["action_mask"]
    assert len(envs.match(0).hand.plays) < 3  # so an opponent ends the hand
    with pytest.raises(KachufulError, match=r"^reward: the function must return"):
        envs.step(masks.argmax(axis=1))
