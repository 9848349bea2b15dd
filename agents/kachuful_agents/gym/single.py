"""The Gymnasium environment: one seat against bots, one match an episode."""

from typing import Any

import gymnasium
import numpy as np

from kachuful_agents.bots import SELF_PLAY, MatchSeating, OpponentsLike
from kachuful_agents.gym.forfeit import ForfeitStreak, forfeit, hands_to_come, raises
from kachuful_agents.gym.seat_batch import LEARNER, league_of
from kachuful_env import IllegalMoveError, KachufulEnv, KachufulError, Match, View
from kachuful_env.engine import Bools, Floats
from kachuful_env.envs import RewardFunction
from kachuful_env.rules import RulesLike
from kachuful_env.support import as_integer

_AGENT = f"player_{LEARNER}"


class KachufulGymEnv(gymnasium.Env[Any, Any]):
    """The PettingZoo environment with bots in every seat but the first.

    Args:
        rules: A preset's name, a file, a mapping or `Rules`; keyword `fields` override it.
        opponents: A bot, or a list from which each other seat draws one for each match.
        reward: `points`, `margin`, `win`, or a function, as for `BatchEnv`.
        illegal_action: `terminate` ends the episode with a forfeit; `raise` changes nothing.
        render_mode: As for the PettingZoo environment.
    """

    metadata = {key: KachufulEnv.metadata[key] for key in ("render_modes", "render_fps")}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesLike = None,
        *,
        opponents: OpponentsLike = "heuristic",
        reward: str | RewardFunction = "points",
        illegal_action: str = "terminate",
        render_mode: str | None = None,
        **fields: Any,
    ) -> None:
        self._game = game = KachufulEnv(rules, reward=reward, render_mode=render_mode, **fields)
        self.rules = game.rules
        self.encoding = game.encoding
        self.render_mode = game.render_mode
        self.observation_space = game.encoding.observation_space()
        self.action_space = game.action_space(_AGENT)
        self._reward = reward
        self._raises = raises(illegal_action)
        self._opponents = league_of(opponents)
        self.opponent_names = self._opponents.names
        self._playing = False
        self._streak = ForfeitStreak()

    @property
    def match(self) -> Match:
        """The match being played, with its score sheet. Move through `step`, not through this."""
        return self._game.match

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start the seed's first match, or without a seed the match after the last one."""
        self._game.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        places = self._opponents.draw(self.np_random, self.rules.players)
        bots = {seat: self._opponents.bots[place] for seat, place in enumerate(places)}
        del bots[LEARNER]
        places[LEARNER] = SELF_PLAY
        self._seated = places
        self._seating = MatchSeating(bots)
        self._playing = True
        self._let_opponents_move()
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Act, and play on to the learner's next turn."""
        if not self._playing:
            raise KachufulError("no episode is under way; call reset()")
        try:
            self._game.step(action)
        except IllegalMoveError:
            if self._raises or as_integer(action) is None:
                raise
            self._playing = False
            self._streak.count(ended=1, forfeited=1)
            sizes = hands_to_come(self.rules, len(self.match.sheet))
            observation, info = self._observe(illegal=True)
            return observation, forfeit(self.rules, self._reward, sizes), True, False, info
        reward = self._game.rewards[_AGENT] + self._let_opponents_move()
        over = self.match.over
        truncated = self.match.truncated
        self._playing = not over
        self._streak.count(ended=over, forfeited=0)
        observation, info = self._observe(illegal=False)
        return observation, reward, over and not truncated, truncated, info

    def action_masks(self) -> Bools:
        """True for each legal action."""
        mask: Bools = self._game.observe(_AGENT)["action_mask"].astype(np.bool_)
        return mask

    def view(self) -> View:
        """All that the learner knows."""
        return self._game.view(_AGENT)

    def action_name(self, action: int) -> str:
        """`bid 2` or `AS`. Suits are counted from the trump, so the answer holds for this hand."""
        return self._game.action_name(action)

    def action_of(self, move: int | str) -> int:
        """The action that makes a bid or plays a named card in this hand."""
        return self._game.action_of(move)

    def render(self) -> Any:
        return self._game.render()

    def close(self) -> None:
        self._opponents.close()

    def _let_opponents_move(self) -> float:
        """Returns what the learner earned meanwhile."""
        game = self._game
        earned = 0.0
        self._seating.follow(game.match)
        while game.match.turn not in (None, LEARNER):
            game.step(game.action_of(self._seating.move(game.match.view()).value))
            self._seating.follow(game.match)
            earned += game.rewards[_AGENT]
        return earned

    def _observe(self, illegal: bool) -> tuple[Floats, dict[str, Any]]:
        seen = self._game.observe(_AGENT)
        info = {
            "action_mask": seen["action_mask"],
            "illegal_action": illegal,
            "opponents": self._seated.copy(),
        }
        return seen["observation"], info
