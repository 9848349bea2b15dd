"""The bot protocol over HTTP. It needs the web extra."""

from kachuful_app.http.api import create_app
from kachuful_app.http.server import run_server

__all__ = ["create_app", "run_server"]
