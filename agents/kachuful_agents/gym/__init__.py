"""One seat against bots, for Gymnasium."""

from kachuful_agents.gym.seat_batch import SeatBatch

__all__ = ["SeatBatch"]
