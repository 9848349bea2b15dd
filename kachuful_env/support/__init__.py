"""Errors, the count of cores, and reading files and settings as people write them."""

from kachuful_env.support.errors import (
    IllegalMoveError,
    KachufulError,
    ViewError,
    counted,
    quoted,
    times,
    unknown,
)
from kachuful_env.support.files import (
    expand,
    locate,
    new_file,
    numbered_lines,
    read_text,
    write_atomically,
)
from kachuful_env.support.machine import cores
from kachuful_env.support.parsing import (
    MAX_SETTINGS_BYTES,
    dump_yaml,
    parse_json,
    parse_yaml,
    read_settings,
)
from kachuful_env.support.settings import (
    Settings,
    Whole,
    as_integer,
    as_list,
    as_name,
    check_version,
    choice,
    one_of,
    tidy_keys,
    whole_between,
)

__all__ = [
    "MAX_SETTINGS_BYTES",
    "IllegalMoveError",
    "KachufulError",
    "Settings",
    "ViewError",
    "Whole",
    "as_integer",
    "as_list",
    "as_name",
    "check_version",
    "choice",
    "cores",
    "counted",
    "dump_yaml",
    "expand",
    "locate",
    "new_file",
    "numbered_lines",
    "one_of",
    "parse_json",
    "parse_yaml",
    "quoted",
    "read_settings",
    "read_text",
    "tidy_keys",
    "times",
    "unknown",
    "whole_between",
    "write_atomically",
]
