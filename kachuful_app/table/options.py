"""The host's choice of rules, with whatever was typed into a box and refused."""

from dataclasses import dataclass, field
from typing import Any

from kachuful_app.table.wording import in_plain_words
from kachuful_env import KachufulError, Rules
from kachuful_env.rules import PRESETS
from kachuful_env.support import tidy_keys

_PRESET_FIELDS = {name for preset in PRESETS.values() for name in preset}


@dataclass(frozen=True)
class Refusal:
    text: str
    """As it was typed."""
    changes: dict[str, Any]
    reason: str


@dataclass
class Options:
    rules: Rules = field(default_factory=Rules)
    refusals: dict[str, Refusal] = field(default_factory=dict)
    """By box. Each stays until it is mended or overruled, and holds up the start until then."""

    def pick(self, changes: dict[str, Any], people: int) -> None:
        """Make a change from a button, which overrules any text refused for the same option."""
        overruled = self._change(changes, people)
        waiting = self.refusals
        self.refusals = {}
        for box, refusal in waiting.items():
            if overruled.isdisjoint(refusal.changes):
                # It may suit the new rules: a hand too large for one deck fits two.
                self.type_in(box, refusal.text, refusal.changes, people)

    def type_in(self, box: str, text: str, changes: dict[str, Any], people: int) -> None:
        try:
            self._change(changes, people)
            self.refusals.pop(box, None)
        except KachufulError as error:
            self.refusals[box] = Refusal(text, changes, in_plain_words(error))

    def seating(self, people: int) -> Rules:
        """The rules with a seat for everyone."""
        if people <= self.rules.players:
            return self.rules
        try:
            return Rules.parse(self.rules.to_dict() | {"players": people})
        except KachufulError as error:
            reason = in_plain_words(error)
            raise KachufulError(f"That room is full under its rules. {reason}") from None

    def _change(self, changes: dict[str, Any], people: int) -> set[str]:
        """Return the options that were set."""
        changes = tidy_keys(changes)
        changed = changes.keys() | (_PRESET_FIELDS if "preset" in changes else set())
        kept = {name: value for name, value in self.rules.to_dict().items() if name not in changed}
        rules = Rules.parse(kept | changes)
        if rules.players < people:
            raise KachufulError(f"{people} people have joined, and each needs a seat.")
        self.rules = rules
        return changed
