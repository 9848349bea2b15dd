"""Errors, the count of cores, reading files as people save them, and writing them whole."""

from kachuful_env.support.errors import (
    IllegalMoveError,
    KachufulError,
    ViewError,
    counted,
    quoted,
    require_arguments,
    times,
    unknown,
    warning_once,
)
from kachuful_env.support.files import expand, locate, read_json_lines, read_text
from kachuful_env.support.machine import cgroup_limits, cores
from kachuful_env.support.names import BUILT_IN, shipped_name
from kachuful_env.support.notebooks import html_table
from kachuful_env.support.parsing import (
    MAX_SETTINGS_BYTES,
    dump_json,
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
from kachuful_env.support.writing import (
    LOCK_NAME,
    PARTIAL_NAME,
    new_file,
    new_path,
    sole_writer,
    write_atomically,
)

__all__ = [
    "BUILT_IN",
    "LOCK_NAME",
    "MAX_SETTINGS_BYTES",
    "PARTIAL_NAME",
    "IllegalMoveError",
    "KachufulError",
    "Settings",
    "ViewError",
    "Whole",
    "as_integer",
    "as_list",
    "as_name",
    "cgroup_limits",
    "check_version",
    "choice",
    "cores",
    "counted",
    "dump_json",
    "dump_yaml",
    "expand",
    "html_table",
    "locate",
    "new_file",
    "new_path",
    "one_of",
    "parse_json",
    "parse_yaml",
    "quoted",
    "read_json_lines",
    "read_settings",
    "read_text",
    "require_arguments",
    "shipped_name",
    "sole_writer",
    "tidy_keys",
    "times",
    "unknown",
    "warning_once",
    "whole_between",
    "write_atomically",
]
