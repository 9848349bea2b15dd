"""The trajectories of saved matches."""

import hashlib
import itertools
import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from kachuful_agents.data.actions import to_actions
from kachuful_agents.data.layout import Arrays
from kachuful_agents.data.trajectories import table_facts, trajectories
from kachuful_env import KachufulError, Match, Record, Rules, ViewBatch, load_records
from kachuful_env.engine import TABLE, Floats, Records, add_rewards, kernel, read_reward
from kachuful_env.matches import make_move, table_record
from kachuful_env.support import counted, dump_json
from kachuful_env.views import encoding_of


class Replayer:
    """Reads files of records under one rule set, and notes who moved and what was repeated."""

    def __init__(self, paths: Sequence[str | Path], reward: str) -> None:
        self._paths = paths
        self._reward = read_reward(reward)
        self.names: dict[str, int] = {}
        self.repeats = 0

        records = load_records(paths[0])
        first = next(records)
        self.rules = first.match.rules
        self._files = [itertools.chain([first], records), *map(load_records, paths[1:])]
        for path in paths[1:]:  # so that a wrong file is refused before the long work
            self._require_rules(next(load_records(path)).match.rules, path, 1)

    def replayed(self, progress: Callable[[float], None]) -> Iterator[Arrays]:
        """One match at a time, up to its last finished hand."""
        seen = set()
        unfinished = 0
        for done, path in enumerate(self._paths):
            for number, record in enumerate(self._files[done], 1):
                self._require_rules(record.match.rules, path, number)
                digest = _digest(record.match)
                if digest in seen:
                    self.repeats += 1
                    continue
                seen.add(digest)
                unfinished += not record.match.over
                if record.match.sheet:
                    yield self._replay(record)
            progress((done + 1) / len(self._paths))
        if not self.names:
            raise KachufulError("the records hold no finished hand")
        if unfinished:
            logging.getLogger("kachuful").warning(
                "kept only the finished hands of %s", counted(unfinished, "unfinished record")
            )

    def _require_rules(self, rules: Rules, path: str | Path, number: int) -> None:
        for name in Rules.model_fields:
            if name != "preset" and getattr(rules, name) != getattr(self.rules, name):
                raise KachufulError(
                    f"{path}: match {number} has {_shown(rules, name)}, but the first match of "
                    f"{self._paths[0]} has {_shown(self.rules, name)}; a dataset has one rule set"
                )

    def _replay(self, record: Record) -> Arrays:
        sheet = record.match.sheet
        match = Match(self.rules, seed=0, deals=[hand.deal for hand in sheet])
        paid = np.zeros((1, len(sheet), self.rules.players))
        tables = bytearray()
        views = []
        numbers = []
        movers = []
        for hand in sheet:
            bids = [(seat, hand.bids[seat]) for seat in hand.bidding_order]
            for place, (seat, move) in enumerate([*bids, *hand.plays]):
                name = record.stand_ins.get((hand.number, place), record.names[seat])
                movers.append(self.names.setdefault(name, len(self.names)))
                tables += table_record(match).tobytes()
                views.append(match.view())
                numbers.append(views[-1].move_number(move))
                if (scored := make_move(match, numbers[-1])) is not None:
                    _pay(scored, self._reward, paid[0, hand.number])

        rows = np.arange(len(views))
        observations, masks = map(np.stack, zip(*(v.observation() for v in views), strict=True))
        moves = table_facts(np.frombuffer(tables, TABLE), rows, encoding_of(self.rules)) | {
            "matches": np.zeros_like(rows),
            "observations": observations,
            "masks": masks,
            "movers": np.array(movers),
            "actions": to_actions(ViewBatch.of(views), numbers),
            "probabilities": np.full(masks.shape, np.nan, np.float32),
        }
        return trajectories([moves], paid, np.array([match.truncated or not match.over]))


def _digest(match: Match) -> bytes:
    """With the seed and the number, since in a small game two matches may be alike by chance."""
    hands = [(hand.deal, hand.bids, hand.plays) for hand in match.sheet]
    return hashlib.blake2b(
        repr((match.seed, match.number, hands)).encode(), digest_size=16
    ).digest()


def _shown(rules: Rules, name: str) -> str:
    return f"{name}: {dump_json(rules.to_dict().get(name, getattr(rules, name)))}"


@kernel
def _pay(scored: Records, reward: int, rewards: Floats) -> None:
    add_rewards(scored[0], reward, rewards)
