"""One match with named cards, its score sheet, and its record on disk."""

from kachuful_env.matches.match import (
    MAX_MATCH_NUMBER,
    Match,
    closing_views,
    make_move,
    table_record,
)
from kachuful_env.matches.move_log import MoveLog
from kachuful_env.matches.records import MAX_NAME_LENGTH, Record, load_records, save_records
from kachuful_env.matches.sheet import Deal, Hand, Trick

__all__ = [
    "MAX_MATCH_NUMBER",
    "MAX_NAME_LENGTH",
    "Deal",
    "Hand",
    "Match",
    "MoveLog",
    "Record",
    "Trick",
    "closing_views",
    "load_records",
    "make_move",
    "save_records",
    "table_record",
]
