"""The table in the browser: a big screen, a phone for each player, and bots in the other seats."""

from kachuful_app.table.limits import Pace
from kachuful_app.table.server import run_table

__all__ = ["Pace", "run_table"]
