"""Chance as a pure function of a key, so that nothing random has state to save or to share."""

import numpy as np

from kachuful_env.engine.jit import subkernel


@subkernel
def mix(key: int, value: int) -> int:
    """Hash a value into a key (SplitMix64's finaliser)."""
    x = np.uint64(np.int64(key))  # by way of int64, since either may be negative
    step = np.uint64(np.int64(value))
    x += (step + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(x ^ (x >> np.uint64(31)))  # type: ignore[return-value]


@subkernel
def below(key: int, limit: int) -> int:
    """A number from 0 to `limit - 1`, from a mixed key."""
    return ((key >> 32) & 0xFFFFFFFF) * limit >> 32


@subkernel
def fraction(key: int) -> float:
    """A number in [0, 1), from a mixed key."""
    return ((key >> 32) & 0xFFFFFFFF) / 2.0**32


@subkernel
def random_bit(key: int, bits: int) -> int:
    """The position of one of the set bits, each as likely."""
    count = 0
    rest = bits
    while rest:
        count = count + 1
        rest = rest & (rest - 1)
    for _ in range(below(key, count)):
        bits &= bits - 1
    return lowest_bit(bits)


@subkernel
def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit."""
    position = 0
    while not bits >> position & 1:
        position += 1
    return position
