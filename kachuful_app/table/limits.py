"""What the table allows its visitors, and how long it keeps them waiting."""

import time
from collections import deque
from dataclasses import dataclass

MAX_MESSAGE_BYTES = 8 * 1024
MAX_NAME_LENGTH = 24


@dataclass(frozen=True)
class Limits:
    rooms: int = 200
    new_rooms_a_minute: int = 100
    """From one address."""
    failed_joins_a_minute: int = 30
    """From one address."""
    messages_a_second: int = 100
    """On one connection."""
    tabs: int = 8
    """Connections with one token."""
    request_seconds: int = 10
    """How long a connection may go without a request."""
    greeting_seconds: float = 10
    """How long a page's new socket may stay silent."""
    ping_seconds: float = 10
    """How often a connection is pinged, and how long it has to answer before it is dropped."""
    idle_seconds: float = 12 * 3600
    """A room in which no person has done anything for this long is closed."""


@dataclass(frozen=True)
class Pace:
    """The table's pauses, in seconds."""

    bot: float = 1.0
    stalled: float = 60.0
    """A player who lets a turn go by for this long counts as away."""

    @property
    def open_bid(self) -> float:
        """A bot's pause when its move would close a person's bid to change."""
        return 3 * self.bot

    @property
    def trick(self) -> float:
        return 2.5 * self.bot

    @property
    def hand(self) -> float:
        return 5 * self.bot


class Throttle:
    """Counts each visitor's events within a sliding window."""

    def __init__(self, limit: int, seconds: float) -> None:
        self.limit = limit
        self._seconds = seconds
        self._events: deque[tuple[float, str]] = deque()

    def is_spent(self, visitor: str = "") -> bool:
        oldest = time.monotonic() - self._seconds
        while self._events and self._events[0][0] < oldest:
            self._events.popleft()
        return sum(who == visitor for _, who in self._events) >= self.limit

    def count(self, visitor: str = "") -> None:
        self._events.append((time.monotonic(), visitor))
