"""The base of rules and configs: forgiving of spelling, strict about meaning."""

import itertools
import operator
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from kachuful_env.support.errors import KachufulError, quoted, unknown


def as_name(text: str) -> str:
    """`Ten Plus Bid` and `ten-plus-bid` both become `ten_plus_bid`."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def choice(value: object, choices: Iterable[str]) -> str:
    """Return the one of `choices` that `value` spells."""
    options = list(choices)
    if isinstance(value, str) and as_name(value) in options:
        return as_name(value)
    raise KachufulError(unknown(value, options))


def one_of(*choices: str) -> BeforeValidator:
    """Annotate a field that takes one of several names."""
    return BeforeValidator(lambda value: choice(value, choices))


def as_list(value: object) -> list[Any]:
    """Accept a list, a lone value, or text with commas."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return list(value)
    return [] if value is None else [value]


def whole(value: Any) -> int:
    """Read a whole number, also when it is written `2e6` or `2_000_000`."""
    if isinstance(value, str) and re.fullmatch(r"\s*[+-]?[1-9]\d{0,2}\.000\s*", value):
        units = int(float(value))
        raise KachufulError(
            f"{quoted(value)} may mean {units} or {units * 1000}; write one of those"
        )
    try:
        if not isinstance(value, bool):
            if isinstance(value, int) or re.fullmatch(r"[+-]?\d+", str(value)):
                return int(value)
            if float(value).is_integer():
                return int(float(value))
    except (TypeError, ValueError):
        pass
    raise KachufulError(f"must be a whole number, not {quoted(value)}")


def as_integer(value: Any) -> int | None:
    """The value of a Python, NumPy or torch integer; None for anything else, a bool included."""
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def whole_between(name: str, value: Any, low: int, high: int) -> int:
    """Read a whole number from `low` to `high`; `name` is for the error."""
    try:
        number = whole(value)
        if low <= number <= high:
            return number
    except KachufulError:
        pass
    raise KachufulError(f"{name} must be a whole number from {low} to {high}, not {quoted(value)}")


def tidy_keys(data: Mapping[Any, Any]) -> dict[str, Any]:
    """Spell the keys of a mapping as names, refusing two spellings of one."""
    tidy: dict[str, Any] = {}
    for key, value in data.items():
        if (name := as_name(str(key))) in tidy:
            raise KachufulError(f"{quoted(name)} is given twice")
        tidy[name] = value
    return tidy


def check_version(found: object, newest: int) -> int:
    """Refuse a stored format that is newer than this release reads."""
    version = whole_between("the format version", found, 1, 2**31)
    if version > newest:
        raise KachufulError(
            f"format version {version} is newer than this release reads ({newest}); "
            "upgrade kachuful"
        )
    return version


Whole = Annotated[int, BeforeValidator(whole)]


class Settings(BaseModel):
    """An immutable group of named, validated fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, data: object, source: str = "") -> Self:
        """Validate `data`, raising one `KachufulError` that names `source`, field and fault."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "value_error":
                problem = str(first["ctx"]["error"])
            elif first["type"] == "missing":
                problem = "is missing"
            else:
                problem = f"{first['msg'].removeprefix('Input ')}, not {quoted(first['input'])}"
            where = ".".join(map(str, first["loc"]))
            raise KachufulError(": ".join(filter(None, [source, where, problem]))) from None

    @classmethod
    def bounds(cls) -> dict[str, tuple[int, int]]:
        """The least and the greatest value of each field that declares both."""
        return {
            name: (low.ge, high.le)
            for name, field in cls.model_fields.items()
            for low, high in itertools.product(field.metadata, repeat=2)
            if hasattr(low, "ge") and hasattr(high, "le")
        }

    def to_dict(self) -> dict[str, Any]:
        """Every field as plain JSON data, which `parse` reads back."""
        return self.model_dump(mode="json")

    @classmethod
    def _expand(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Let a subclass fill in fields from others before they are validated."""
        return fields

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: object) -> object:
        if isinstance(data, cls):
            return data
        if data is not None and not isinstance(data, Mapping):
            raise KachufulError(f"must be a mapping of names to values, not {quoted(data)}")
        fields = tidy_keys(data or {})
        for name in fields:
            if name not in cls.model_fields:
                raise KachufulError(unknown(name, cls.model_fields))
        return cls._expand(fields)
