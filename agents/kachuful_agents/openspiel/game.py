"""The OpenSpiel game. Chance deals the cards, and the engine does the rest.

Seat 0 bids first, and the last seat deals. Actions are those of our environments, and a seat's
return is its margin.
"""

import copy
import functools
import json
import math
import urllib.parse
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyspiel

from kachuful_agents.exact import require_one_hand
from kachuful_agents.search import sample_deals
from kachuful_env import Deal, Match, Rules, View, ViewBatch, load_rules
from kachuful_env.engine import MAX_PLAYERS, SUIT_SHIFT
from kachuful_env.rules import RulesLike, payoffs
from kachuful_env.support import KachufulError, parse_json
from kachuful_env.views import encoding_of

_TYPE = pyspiel.GameType(
    short_name="kachuful",
    long_name="Kachuful",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    # A number that is left at 0 comes from `rules`.
    parameter_specification={"rules": "", "players": 0, "hand_size": 0, "suits": 0, "ranks": 0},
)


def make_game(rules: RulesLike = None, **fields: Any) -> "Game":
    """The game of any rules whose match is one hand. Keyword `fields` override them."""
    # OpenSpiel names a game by its parameters, in a text that can hold no comma or bracket.
    text = urllib.parse.quote(json.dumps(load_rules(rules, **fields).to_dict()))
    game: Game = pyspiel.load_game(_TYPE.short_name, {"rules": text})
    return game


def _read_rules(parameters: Mapping[str, Any]) -> Rules:
    text = urllib.parse.unquote(parameters.get("rules", ""))
    fields = {
        name: parameters[name] for name in ("players", "suits", "ranks") if parameters.get(name)
    }
    if parameters.get("hand_size") or not text:
        fields["schedule"] = [parameters.get("hand_size") or 1]
    rules = load_rules(parse_json(text) if text.startswith("{") else text or None, **fields)
    require_one_hand(rules)
    return rules


class Game(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self.rules = rules = _read_rules(parameters or {})
        self.encoding = encoding_of(rules)
        (size,) = rules.hand_sizes
        deck = rules.deck
        self.cards = [deck.name(card) for card in deck.cards]
        """By chance's action."""
        turns_up = rules.turn_up and rules.players * size < len(deck)
        self.to_deal = rules.players * size + turns_up

        spread = float(np.ptp(payoffs(rules, size)))
        info = pyspiel.GameInfo(
            num_distinct_actions=self.encoding.actions,
            max_chance_outcomes=len(deck),
            num_players=rules.players,
            min_utility=-spread,
            max_utility=spread,
            utility_sum=0.0,
            max_game_length=rules.players * (size + 1),
        )
        super().__init__(_TYPE, info, dict(parameters or {}))

    def new_initial_state(self) -> "State":
        return State(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.to_deal

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer":
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        is_own = kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if parameters or not is_own:
            raise KachufulError("the only observation is one seat's, with all that is public")
        return Observer(self, kind.perfect_recall)

    def state_at(self, view: View, seed: int) -> "State":
        """A state that looks as `view` does to its seat, with the hidden cards drawn evenly."""
        players = self.rules.players
        order = [(view.dealer + 1 + place) % players for place in range(players)]
        drawn = sample_deals(ViewBatch.of([view]), 1, seed=seed)[0, 0].tolist()
        name = self.rules.deck.name
        hands = [
            [name(suit << SUIT_SHIFT | at) for suit, at in hand if suit >= 0] for hand in drawn
        ]
        for seat, card in zip(view.play_seats, view.plays, strict=True):
            hands[seat].append(card)

        state = self.new_initial_state()
        left: list[str | None] = list(self.cards)
        turned_up = [view.turned_up] if view.turned_up else []
        for cards in [hands[seat] for seat in order] + [turned_up]:
            for card in sorted(cards, key=self.cards.index):
                action = left.index(card)
                left[action] = None
                state.apply_action(action)
        moves: list[int | str] = [bid for seat in order if (bid := view.bids[seat]) is not None]
        moves += view.plays
        for move in moves:
            state.apply_action(self.encoding.action_of(move, view))
        return state


class State(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel copies a state at every step, so a state shares its match with its copies."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._dealt: tuple[int, ...] = ()
        self._position: _Position | None = None

    def view(self, seat: int | None = None) -> View | None:
        """What a seat knows, by default the seat to move. There is none until the deal is done."""
        position = self._position
        return position.view(position.turn if seat is None else seat) if position else None

    def current_player(self) -> int:
        if not self._position:
            return int(pyspiel.PlayerId.CHANCE)
        turn = self._position.turn
        return int(pyspiel.PlayerId.TERMINAL) if turn is None else turn

    def is_terminal(self) -> bool:
        return self._position is not None and self._position.turn is None

    def returns(self) -> list[float]:
        players = self.num_players()
        scores = self._position.match.scores if self._position else [0] * players
        return [(players * score - sum(scores)) / (players - 1) for score in scores]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each hand is dealt from its lowest card up, so that a deal has only one history."""
        game = self.get_game()
        (size,) = game.rules.hand_sizes
        held = len(self._dealt) % size
        wanted = min(size - held, game.to_deal - len(self._dealt))
        lowest = self._dealt[-1] + 1 if held else 0
        cards = [card for card in range(lowest, len(game.cards)) if card not in self._dealt]
        hands = math.comb(len(cards), wanted)
        return [
            (card, math.comb(len(cards) - 1 - index, wanted - 1) / hands)
            for index, card in enumerate(cards[: len(cards) - wanted + 1])
        ]

    def resample_from_infostate(self, seat: int, sampler: Callable[[], float]) -> "State":
        view = self.view(seat)
        if view is None:
            raise KachufulError("a state can be resampled only once its cards are dealt")
        state: State = self.get_game().state_at(view, int(sampler() * 2**53))
        return state

    def __str__(self) -> str:
        game = self.get_game()
        dealt = " ".join(game.cards[card] for card in self._dealt)
        return f"dealt {dealt}; actions {' '.join(map(str, self.history()[len(self._dealt) :]))}"

    def _legal_actions(self, seat: int) -> list[int]:
        view = self.view(seat)
        return np.flatnonzero(view.observation()[1]).tolist() if view else []

    def _apply_action(self, action: int) -> None:
        if self._position:
            self._position = self._position.after(action)
            return
        game = self.get_game()
        self._dealt += (action,)
        if len(self._dealt) == game.to_deal:
            players = game.rules.players
            (size,) = game.rules.hand_sizes
            cards = tuple(game.cards[card] for card in self._dealt)
            hands = tuple(cards[seat * size :][:size] for seat in range(players))
            deal = Deal(players - 1, hands, *cards[players * size :])
            self._position = _Position(Match(game.rules, seed=0, deals=[deal]))

    def _action_to_string(self, seat: int, action: int) -> str:
        game = self.get_game()
        if seat == pyspiel.PlayerId.CHANCE:
            return f"deal {game.cards[action]} ({action})"
        return str(game.encoding.action_name(action, self.view()))


class _Position:
    """A match that never changes, with what OpenSpiel asks of it again and again."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.view = functools.cache(match.view)
        self.turn = match.turn

    def after(self, action: int) -> "_Position":
        match = copy.copy(self.match)
        # Far quicker than a deep copy, and enough: a move changes only a match's lists and arrays.
        vars(match).update(
            (name, value.copy())
            for name, value in vars(self.match).items()
            if isinstance(value, list | np.ndarray)
        )
        match.move(self.view(self.turn).move_of(action))
        return _Position(match)

    def __deepcopy__(self, memo: object) -> "_Position":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Position, (self.match,)


class Observer:
    """Our flat observation. With perfect recall, the order of the cards played follows it."""

    def __init__(self, game: Game, perfect_recall: bool) -> None:
        self._encoding = encoding = game.encoding
        plays = game.rules.players * (encoding.counts - 1) if perfect_recall else 0
        self.tensor = np.zeros(encoding.size + plays * encoding.cards, np.float32)
        self.dict = {"observation": self.tensor[: encoding.size]}
        if perfect_recall:
            self.dict["plays"] = self.tensor[encoding.size :].reshape(plays, encoding.cards)

    def set_from(self, state: State, seat: int) -> None:
        self.tensor[:] = 0
        if view := state.view(seat):
            self.dict["observation"][:] = view.observation()[0]
            for play, card in enumerate(view.plays if "plays" in self.dict else ()):
                index = self._encoding.action_of(card, view) - self._encoding.counts
                self.dict["plays"][play, index] = 1

    def string_from(self, state: State, seat: int) -> str:
        view = state.view(seat)
        if view is None:
            return f"seat {seat}, waiting for the deal"
        bids = " ".join(str(bid) for bid in view.bids if bid is not None)
        shown = f"; turned up {view.turned_up}" if view.turned_up else ""
        own = f"seat {seat}; hand {' '.join(view.hand)}"
        return f"{own}{shown}; bids {bids}; plays {' '.join(view.plays)}"


pyspiel.register_game(_TYPE, Game)
