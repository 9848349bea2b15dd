"""Opening a port, for the bot's server and for the table."""

import socket

from kachuful_env import KachufulError
from kachuful_env.support import quoted

LOOPBACK = "127.0.0.1"
EVERY_INTERFACE = "0.0.0.0"


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes a free one."""
    if not host.strip():
        # To the operating system, an empty name means every interface.
        raise KachufulError(f"--host is empty; {EVERY_INTERFACE} opens the server to the network")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        reason = getattr(error, "strerror", "that is no host name").partition(" (")[0]
        raise KachufulError(f"can't listen on {quoted(host)}, port {port}: {reason}") from None
    # Connections inherit this. Without it a small message waits some 40 ms behind the last.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
