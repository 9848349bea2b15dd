"""A rule set: every option of the game, validated."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, field_validator, model_serializer, model_validator

from kachuful_env.engine import MAX_DECKS, MAX_HAND, MAX_HANDS, MAX_PLAYERS, MAX_RANKS
from kachuful_env.rules.cards import (
    BASE_SUITS,
    EXTRA_SUITS,
    SUIT_LETTERS,
    Deck,
    natural_ranks,
    read_rank,
)
from kachuful_env.rules.formulas import Formulas, work_out
from kachuful_env.rules.scoring import SCORINGS, Scoring
from kachuful_env.support import (
    KachufulError,
    Settings,
    Whole,
    as_list,
    as_name,
    check_version,
    choice,
    locate,
    one_of,
    quoted,
    read_settings,
    shipped_name,
    tidy_keys,
    unknown,
    whole_between,
)

RULES_FILE_VERSION = 1
SCHEDULES = ("up", "up_down", "down", "down_up")
TURN_UPS = ("turn_up", "turn_up_or_none")
FIRST_LEADS = ("after_dealer", "highest_bid")
PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "traditional": {"schedule": "down_up", "max_hand": 10, "scoring": "tricks_plus_ten"},
}

_WRITTEN_IF_USED = ("hook_from", "must_trump", "first_lead", "suits", "lowest_number", "ranks")
"""Readers refuse a field that they don't know, and the first release's know none of these."""

_deck = functools.lru_cache(maxsize=256)(Deck)


class Rules(Settings):
    """The options of a match. `load_rules` makes one from a preset, a file or keywords."""

    # A field's docstring and bounds become its flag's help, its JSON Schema and the lobby's limits.
    model_config = ConfigDict(use_attribute_docstrings=True)

    preset: Annotated[str, one_of(*PRESETS)] = "standard"
    """Supplies the options that are left out: `standard` or `traditional`."""
    players: Annotated[Whole, Field(ge=2, le=MAX_PLAYERS)] = 4
    """The number of seats."""
    schedule: str | tuple[int, ...] = "up"
    """`up`, `up_down`, `down`, `down_up`, or hand sizes such as `3,5,7`."""
    max_hand: Annotated[Whole, Field(ge=1, le=MAX_HAND)] = 7
    """The largest hand of a named schedule, lowered to what the deck allows."""
    scoring: str | Scoring | Formulas = "eleven_times_bid"
    """A name, terms like `{made: 5, per_miss: 1}`, or formulas like `{if_made: bid^2}`."""
    hook: bool = True
    """Screw the dealer, who may not make the bids add up to the hand size."""
    hook_from: Annotated[Whole, Field(ge=1, le=MAX_HAND)] = 1
    """The hook applies only in hands of at least this many cards."""
    trumps: str | tuple[str, ...] | None = None
    """Suits and `none` to cycle through, `turn_up` or `turn_up_or_none`; by default each suit."""
    must_trump: bool = False
    """A player who can't follow suit must play a trump, if they hold one."""
    first_lead: Annotated[str, one_of(*FIRST_LEADS)] = "after_dealer"
    """Who leads the first trick: `after_dealer`, or `highest_bid` (of equal bids, the earliest)."""
    suits: Annotated[Whole, Field(ge=1, le=len(BASE_SUITS))] = len(BASE_SUITS)
    """The deck has the first so many of spades, diamonds, clubs and hearts."""
    extra_suits: tuple[str, ...] = ()
    """Any of `stars`, `moons`, `crowns` and `towers`."""
    lowest_number: Annotated[Whole, Field(ge=2, le=10)] = 2
    """The numbers below this leave the deck, so 7 gives 32 cards."""
    highest_number: Annotated[Whole, Field(ge=10, le=20)] = 10
    """The number that ranks just below the jack."""
    ranks: Annotated[Whole | None, Field(ge=2, le=MAX_RANKS)] = None
    """Only the strongest so many ranks stay in the deck, so 3 leaves Q, K and A; by default all."""
    decks: Annotated[Whole, Field(ge=1, le=MAX_DECKS)] = 1
    """Copies of every card."""
    rank_order: tuple[str, ...] | None = None
    """Every rank once, low to high."""
    target_score: Annotated[Whole | None, Field(ge=1, le=1_000_000)] = None
    """Repeat the schedule until a hand ends with someone at or past this."""

    @property
    def deck(self) -> Deck:
        ranks = self.rank_order or natural_ranks(self.lowest_number, self.highest_number)
        kept = ranks if self.ranks is None else ranks[-self.ranks :]
        return _deck(BASE_SUITS[: self.suits] + self.extra_suits, kept, self.decks)

    @property
    def scoring_terms(self) -> Scoring:
        """The terms of the scoring. Formulas have none: `View.payoff` serves every scoring."""
        if isinstance(self.scoring, Formulas):
            raise KachufulError("a scoring by formula has no terms; read a view's payoff instead")
        return SCORINGS[self.scoring] if isinstance(self.scoring, str) else self.scoring

    @property
    def turn_up(self) -> bool:
        """Whether a shown card decides the trump, in any hand that leaves one over."""
        return self.trumps in TURN_UPS

    @property
    def trump_cycle(self) -> tuple[str, ...]:
        """The trump of each hand in turn, `none` among them; not used under `turn_up`."""
        return self.trumps if isinstance(self.trumps, tuple) else self.deck.suits

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """The size of each hand of the schedule."""
        if not isinstance(self.schedule, str):
            return self.schedule
        up = tuple(range(1, min(self.max_hand, self._largest_deal) + 1))
        down = up[::-1]
        runs = {"up": up, "down": down, "up_down": up + down[1:], "down_up": down + up[1:]}
        return runs[self.schedule]

    def hook_applies(self, hand_size: int) -> bool:
        """Whether the hook holds in a hand of this size."""
        return self.hook and hand_size >= self.hook_from

    @model_serializer(mode="wrap")
    def _leave_out_unused(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        fields = dump(self)
        for name in _WRITTEN_IF_USED:
            if fields.get(name) == Rules.model_fields[name].default:
                fields.pop(name, None)
        return fields

    @property
    def _spare_cards(self) -> int:
        """How many cards every deal must leave over."""
        return int(self.trumps == "turn_up")

    @property
    def _largest_deal(self) -> int:
        return (len(self.deck) - self._spare_cards) // self.players

    @classmethod
    def _expand(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return PRESETS.get(as_name(str(fields.get("preset"))), {}) | fields

    @field_validator("schedule", mode="before")
    @classmethod
    def _read_schedule(cls, value: object) -> object:
        if isinstance(value, str) and not value.strip()[:1].isdigit():
            return choice(value, SCHEDULES)
        return tuple(whole_between("a hand size", size, 1, MAX_HAND) for size in _cycle(value))

    @field_validator("scoring", mode="before")
    @classmethod
    def _read_scoring(cls, value: object) -> object:
        if isinstance(value, Scoring | Formulas):
            return value
        if isinstance(value, str) and set(value) & set("+*^()"):
            raise KachufulError('a formula needs its field, as in {if_made: "10 + bid"}')
        if not isinstance(value, Mapping):
            return choice(value, SCORINGS)
        names = tidy_keys(value).keys()
        known = [*Scoring.model_fields, *Formulas.model_fields]
        if any(")" in name for name in names):
            raise KachufulError('put a formula that has a comma in quotes: "min(bid, 3)"')
        for name in names:
            choice(name, known)
        if names <= Scoring.model_fields.keys():
            return Scoring.parse(value)
        if terms := [name for name in names if name in Scoring.model_fields]:
            raise KachufulError(f"formulas don't mix with terms such as {quoted(terms[0])}")
        return Formulas.parse(value)

    @field_validator("trumps", mode="before")
    @classmethod
    def _read_trumps(cls, value: object) -> object:
        if value is None:
            return None
        names = [*SUIT_LETTERS, "none", *TURN_UPS]
        trumps = tuple("none" if suit is None else choice(suit, names) for suit in _cycle(value))
        turn_up = next((name for name in trumps if name in TURN_UPS), None)
        if turn_up and len(trumps) > 1:
            raise KachufulError(f'"{turn_up}" holds for every hand, so it can\'t be one of a list')
        return turn_up or trumps

    @field_validator("extra_suits", mode="before")
    @classmethod
    def _read_extra_suits(cls, value: object) -> object:
        suits = [] if _is_none(value) else [choice(suit, EXTRA_SUITS) for suit in as_list(value)]
        _refuse_repeats(suits)
        return tuple(sorted(suits, key=EXTRA_SUITS.index))

    @field_validator("rank_order", mode="before")
    @classmethod
    def _read_rank_order(cls, value: object) -> object:
        if value is None:
            return None
        listed = value.replace(",", " ").split() if isinstance(value, str) else as_list(value)
        ranks = [read_rank(rank) for rank in listed]
        _refuse_repeats(ranks)
        return tuple(ranks)

    @field_validator("ranks", mode="before")
    @classmethod
    def _read_ranks(cls, value: object) -> object:
        return None if isinstance(value, str) and as_name(value) in ("all", "none") else value

    @field_validator("target_score", mode="before")
    @classmethod
    def _read_target_score(cls, value: object) -> object:
        return None if _is_none(value) else value

    @model_validator(mode="after")
    def _check_the_deck(self) -> Self:
        if self.extra_suits and self.suits < len(BASE_SUITS):
            raise KachufulError(f"suits: must be 4 in a deck with extra_suits, not {self.suits}")
        ranks = natural_ranks(self.lowest_number, self.highest_number)
        if self.ranks is not None and self.ranks > len(ranks):
            raise KachufulError(f"ranks: the deck has only {len(ranks)} to keep, not {self.ranks}")
        if self.rank_order is not None:
            faults = [f"{quoted(r)} is not a rank" for r in self.rank_order if r not in ranks]
            faults += [f"{quoted(r)} is missing" for r in ranks if r not in self.rank_order]
            if faults:
                raise KachufulError(f"rank_order: {faults[0]}; list {', '.join(ranks)} once each")
        return self

    @model_validator(mode="after")
    def _fit_the_deck(self) -> Self:
        for suit in self.trump_cycle:
            if suit != "none" and suit not in self.deck.suits:
                advice = "add them to extra_suits" if suit in EXTRA_SUITS else "give it more suits"
                raise KachufulError(f"trumps: the deck has no {suit}; {advice}")
        turning_up = " with one to turn up" if self._spare_cards else ""
        if not self._largest_deal:
            raise KachufulError(
                f"players: {len(self.deck)} cards are too few for {self.players}{turning_up}"
            )
        if max(self.hand_sizes) > self._largest_deal:
            raise KachufulError(
                f"schedule: {len(self.deck)} cards deal at most {self._largest_deal} each to "
                f"{self.players} players{turning_up}, not {max(self.hand_sizes)}"
            )
        return self

    @model_validator(mode="after")
    def _try_the_formulas(self) -> Self:
        if isinstance(self.scoring, Formulas):
            work_out(self.scoring, frozenset(self.hand_sizes))
        return self


RulesLike = Rules | Mapping[str, Any] | str | Path | None


def load_rules(source: RulesLike = None, /, **fields: Any) -> Rules:
    """Make rules from a preset's name, a YAML or JSON file, a mapping or other rules.

    Keyword `fields` override the source.
    """
    if isinstance(source, Rules):
        return load_rules(_own_fields(source), **fields) if fields else source
    if source is None or isinstance(source, Mapping):
        return Rules.parse(tidy_keys(source or {}) | tidy_keys(fields))
    if not isinstance(source, str | Path):
        raise KachufulError(f"rules must be a preset, a file or a mapping, not {quoted(source)}")
    if preset := shipped_name(source, PRESETS, Path.is_file):
        return load_rules({"preset": preset}, **fields)
    path = locate(source)
    if path is None:
        if Path(source).suffix or len(Path(source).parts) > 1:
            raise KachufulError(f"{source}: there is no such rules file")
        raise KachufulError(f"rules: {unknown(str(source), PRESETS)} (or name a file)")
    stored = read_settings(path)
    try:
        stored = tidy_keys(stored)
        check_version(stored.pop("version", 1), RULES_FILE_VERSION)
        return load_rules(stored, **fields)
    except KachufulError as error:
        raise KachufulError(f"{source}: {error}") from None


def _own_fields(rules: Rules) -> dict[str, Any]:
    """The preset and the fields that depart from it, so that another preset can supply the rest."""
    supplied = Rules.parse({"preset": rules.preset}).to_dict()
    own = {name: value for name, value in rules.to_dict().items() if value != supplied.get(name)}
    return own | {"preset": rules.preset}


def _is_none(value: object) -> bool:
    return isinstance(value, str) and as_name(value) == "none"


def _cycle(value: object) -> list[Any]:
    items = as_list(value)
    if not 1 <= len(items) <= MAX_HANDS:
        raise KachufulError(f"must list 1 to {MAX_HANDS} hands, not {len(items)}")
    return items


def _refuse_repeats(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise KachufulError(f"{quoted(name)} is listed twice")
