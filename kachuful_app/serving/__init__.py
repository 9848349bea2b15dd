"""Answering views with moves on a pair of streams, and opening a port."""

from kachuful_app.serving.listening import EVERY_INTERFACE, LOOPBACK, listen
from kachuful_app.serving.protocol import serve_lines

__all__ = ["EVERY_INTERFACE", "LOOPBACK", "listen", "serve_lines"]
