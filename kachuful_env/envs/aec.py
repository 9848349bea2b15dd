"""The PettingZoo environment: one match an episode, an agent in every seat."""

from collections.abc import Iterator
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from kachuful_env.engine import (
    NONE,
    VIEW,
    Floats,
    Ints,
    Records,
    add_rewards,
    fill_view,
    kernel,
    read_reward,
)
from kachuful_env.envs.reward_functions import RewardFunction, last_hand_rewards
from kachuful_env.matches import Match, make_move, table_record
from kachuful_env.render import RENDER_MODES, render
from kachuful_env.rules import RulesLike, load_rules, read_seed
from kachuful_env.support import IllegalMoveError, KachufulError, as_integer, choice, unknown
from kachuful_env.views import (
    View,
    card_index,
    encoding_of,
    fill_mask,
    fill_observation,
    move_of_action,
    offsets_of,
)

_SET_BY_RESET = ("agents", "agent_selection", "rewards", "terminations", "truncations", "infos")


class _NotResetError(KachufulError, AttributeError):
    """Also an `AttributeError`, so that `hasattr` and the libraries' wrappers can ask."""


class _Turns(AECIterable):  # type: ignore[misc]
    """`agent_iter`, stopping a loop that would name the same agent for ever."""

    def __iter__(self) -> Iterator[str]:
        for turn, agent in enumerate(super().__iter__()):
            if turn and self.env._awaits_step:
                raise KachufulError("call step() or reset() in each pass of an agent_iter() loop")
            self.env._awaits_step = True
            yield agent


class KachufulEnv(AECEnv):  # type: ignore[misc]
    """Kachuful under the agent-environment cycle. It checks call order itself, with no wrapper.

    Args:
        rules: A preset's name, a file, a mapping or `Rules`; keyword `fields` override it.
        reward: `points`, `margin`, `win`, or a function, as for `BatchEnv`.
        render_mode: `ansi` to have `render()` return text, `rgb_array` a picture, and `human` to
            print the text after every move.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "kachuful_v0",
        "render_modes": list(RENDER_MODES),
        "is_parallelizable": False,
        "render_fps": 2,
    }

    def __init__(
        self,
        rules: RulesLike = None,
        *,
        reward: str | RewardFunction = "points",
        render_mode: str | None = None,
        **fields: Any,
    ) -> None:
        super().__init__()
        self.rules = load_rules(rules, **fields)
        self.encoding = encoding = encoding_of(self.rules)
        self.render_mode = render_mode and choice(render_mode, self.metadata["render_modes"])
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.action_spaces = {
            agent: spaces.Discrete(encoding.actions) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=encoding.observation_space(),
                action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = encoding.observation_space(self.rules.players * encoding.cards)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._reward = reward if callable(reward) else read_reward(reward)
        self._offsets = offsets_of(encoding)
        self._match: Match | None = None
        self._awaits_step = False

    def __getattr__(self, name: str) -> Any:
        if name == "match" or name in _SET_BY_RESET:
            raise _NotResetError(f"{name} can't be read before reset(); call reset() first")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @property
    def match(self) -> Match:
        """The match being played, with its score sheet. Move through `step`, not through this."""
        if self._match is None:
            raise AttributeError  # Python then asks `__getattr__`
        return self._match

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable:
        return _Turns(self, max_iter)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start the seed's first match, or without a seed the match after the last one."""
        if seed is None and self._match is not None:
            self._match = Match(self.rules, seed=self._match.seed, number=self._match.number + 1)
        else:
            self._match = Match(self.rules, seed=read_seed(seed))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._paid = self._awaits_step = False
        self._pass_turn()

    def observe(self, agent: str) -> dict[str, Any]:
        encoding = self.encoding
        observation = np.zeros(encoding.size, np.float32)
        mask = np.zeros(encoding.actions, np.int8)
        _observe(self._table(), self._seat(agent), self._offsets, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def state(self) -> Floats:
        """`player_0`'s observation, and then every seat's hand."""
        hands = np.zeros((self.rules.players, self.encoding.cards), np.float32)
        _fill_hands(self._table(), hands)
        return np.concatenate([self.observe("player_0")["observation"], hands.ravel()])

    def step(self, action: Any) -> None:
        """Move for `agent_selection`. An illegal action raises and changes nothing."""
        match = self.match
        self._awaits_step = False
        if not self.agents:
            raise KachufulError("the match is over; call reset()")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise IllegalMoveError(f"the match is over, so {agent}'s only action is None")
            self._was_dead_step(action)
            return
        number = as_integer(action)
        move = NONE
        if number is not None and 0 <= number < self.encoding.actions:
            move = _move_of_action(self._table(), self.encoding.counts, number)
        if move == NONE:
            raise self.encoding.refusal(action, match.view())

        self._cumulative_rewards[agent] = 0.0
        if self._paid:
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._paid = False
        if (scored := make_move(match, move)) is not None:
            self._end_hand(scored)
        self._pass_turn()

    def view(self, agent: str) -> View:
        """All that an agent knows; bots move from this."""
        return self.match.view(self._seat(agent))

    def action_name(self, action: int) -> str:
        """`bid 2` or `AS`. Suits are counted from the trump, so the answer holds for this hand."""
        return self.encoding.action_name(action, self.match.view())

    def action_of(self, move: int | str) -> int:
        """The action that makes a bid or plays a named card in this hand."""
        return self.encoding.action_of(move, self.match.view())

    def render(self) -> str | NDArray[np.uint8] | None:
        if self.render_mode is None:
            gymnasium.logger.warn("render() draws nothing unless the env is given a render_mode")
            return None
        return render(self.match, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _table(self) -> Records:
        return table_record(self.match)

    def _seat(self, agent: str) -> int:
        if agent not in self._seats:
            raise KachufulError(f"agent {unknown(agent, self._seats)}")
        return self._seats[agent]

    def _pass_turn(self) -> None:
        self.agent_selection = self.possible_agents[self._table()["turn"][0]]
        if self.render_mode == "human":
            self.render()

    def _end_hand(self, scored: Records) -> None:
        match = self.match
        rewards = np.zeros(self.rules.players)
        if callable(self._reward):
            rewards[:] = last_hand_rewards(self._reward, scored)[0, : len(rewards)]
        else:
            _fill_rewards(scored, self._reward, rewards)
        self.rewards = dict(zip(self.agents, rewards.tolist(), strict=True))
        self._paid = True
        self._accumulate_rewards()
        if match.over:
            self.truncations = dict.fromkeys(self.agents, match.truncated)
            self.terminations = dict.fromkeys(self.agents, not match.truncated)


@kernel
def _observe(tables: Records, seat: int, offsets: Records, observation: Floats, mask: Ints) -> None:
    view = np.empty(1, VIEW)
    fill_view(tables[0], seat, view[0])
    fill_observation(view[0], offsets[0], observation)
    fill_mask(view[0], offsets[0].counts, mask)


@kernel
def _move_of_action(tables: Records, counts: int, action: int) -> int:
    table = tables[0]
    return move_of_action(table, table.hands[table.turn], counts, action)


@kernel
def _fill_rewards(tables: Records, kind: int, rewards: Floats) -> None:
    add_rewards(tables[0], kind, rewards)


@kernel
def _fill_hands(tables: Records, hands: Floats) -> None:
    table = tables[0]
    for seat in range(table.players):
        for slot in range(table.held[seat]):
            hands[seat, card_index(table, table.hands[seat, slot])] += 1
