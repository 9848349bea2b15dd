"""Training variants of a config over several seeds, and judging them side by side."""

from kachuful_train.sweeping.judging import judge
from kachuful_train.sweeping.running import sweep
from kachuful_train.sweeping.variant import Variant

__all__ = ["Variant", "judge", "sweep"]
