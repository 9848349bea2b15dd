"""Answering views with moves on a pair of streams, opening a port, and its addresses."""

from kachuful_app.serving.addresses import lan_addresses
from kachuful_app.serving.listening import EVERY_INTERFACE, LOOPBACK, listen
from kachuful_app.serving.protocol import serve_lines

__all__ = ["EVERY_INTERFACE", "LOOPBACK", "lan_addresses", "listen", "serve_lines"]
