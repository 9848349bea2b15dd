"""A bot that looks its moves up: the policy of one small game, as `kachuful solve` saves it."""

import hashlib
import json
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from kachuful_agents.bots.base import Bot, BotError, sample_moves, within_legal
from kachuful_agents.bots.onnx_bot import UnplayableError
from kachuful_env import KachufulError, Rules, ViewBatch
from kachuful_env.engine import (
    MOVES,
    Floats,
    Ints,
    PublicRecord,
    Records,
    kernel,
    mix,
    points,
    subkernel,
)
from kachuful_env.support import check_version
from kachuful_env.views import view_records

_VERSION_KEY = "kachuful.solved"
_VERSION = 1


def solved_file(rules: Rules, keys: Ints, policy: Floats) -> bytes:
    """A safetensors file of each information set's key, in order, and the chance of each move."""
    order = keys.argsort()
    tensors = {"keys": keys[order], "policy": policy[order].astype(np.float32)}
    metadata = {_VERSION_KEY: str(_VERSION), "kachuful.rules": json.dumps(rules.to_dict())}
    return safetensors.numpy.save(tensors, metadata)


def is_solved_file(path: Path) -> bool:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return _VERSION_KEY in (file.metadata() or {})
    except (safetensors.SafetensorError, OSError):
        return False


class SolvedBot(Bot):
    """Draws each move from its table, and refuses a view of any other game."""

    draws_moves = True

    def __init__(self, path: Path, seed: int = 0) -> None:
        self.name = str(path)
        self.seed = seed
        try:
            with safetensors.safe_open(path, "numpy") as file:
                check_version(file.metadata()[_VERSION_KEY], _VERSION)
                self._keys = file.get_tensor("keys")
                self._policy = file.get_tensor("policy")
        except (KachufulError, safetensors.SafetensorError, TypeError) as error:
            raise BotError(f"{path}: {error}") from None
        self.sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
        policy = self._policy
        fits = (
            policy.ndim == 2 and self._keys.shape == policy.shape[:1] and policy.shape[1] <= MOVES
        )
        if not (fits and policy.size and policy.min() >= 0 and np.allclose(policy.sum(axis=1), 1)):
            raise BotError(f"{path}: is damaged: it holds no table of probabilities")

    def act(self, views: ViewBatch) -> Ints:
        return self.act_with_probabilities(views)[0]

    def act_with_probabilities(self, views: ViewBatch) -> tuple[Ints, Floats]:
        keys = np.empty(len(views), np.int64)
        _fill_keys(view_records(views), keys)
        rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        known = self._keys[rows] == keys
        legal = views.legal()
        # A forced move is in no table.
        for row in np.flatnonzero(~known & (legal.sum(axis=1) != 1))[:1].tolist():
            raise UnplayableError(self.name, "can play only the game that it was solved for", row)

        probabilities: Floats = legal.astype(np.float64)
        probabilities[known, : self._policy.shape[1]] = self._policy[rows[known]]
        probabilities = within_legal(probabilities, views)
        return sample_moves(probabilities, views, self.seed), probabilities


@subkernel
def rules_key(table: PublicRecord) -> int:
    """A hash of the rules of this hand. Solved files depend on it, so it may never change."""
    key = 0
    for fact in (table.players, table.hand_size, table.suits, table.ranks, table.copies):
        key = mix(key, fact)
    for rule in (table.hook, table.must_trump, table.highest_bid_leads):
        key = mix(key, rule)
    for bid in range(table.hand_size + 1):
        for tricks in range(table.hand_size + 1):
            key = mix(key, points(table, bid, tricks))
    return key


@subkernel
def position_key(table: PublicRecord, hand: Ints, key: int) -> int:
    """Hash into `key` all that the seat to move has seen of the hand, whoever dealt it."""
    key = mix(mix(mix(key, table.trump), table.turned_up), table.play_count)
    for place in range(table.players):
        key = mix(key, table.bids[(table.dealer + 1 + place) % table.players])
    for play in range(table.play_count):
        key = mix(key, table.plays[play])
    for slot in range(table.held[table.turn]):
        key = mix(key, hand[slot])
    return key


@kernel
def _fill_keys(views: Records, keys: Ints) -> None:
    for row, view in enumerate(views):
        keys[row] = position_key(view, view.hand, rules_key(view))
