"""The bot protocol over HTTP, and the web server. They need the web extra."""

from kachuful_app.http.api import create_app
from kachuful_app.http.server import run_server, web_server

__all__ = ["create_app", "run_server", "web_server"]
