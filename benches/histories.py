"""Simulated benchmark histories whose steps are known."""

import math
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

LEAST_STEP = 0.03
LEAST_APART = 25


class History(NamedTuple):
    noise: str
    values: list[float | None]  # None is a run in which the benchmark is missing
    steps: list[int]


def normal(rng: random.Random) -> Iterator[float]:
    while True:
        yield rng.gauss(0, 1)


def spikes(rng: random.Random) -> Iterator[float]:
    for draw in normal(rng):
        yield draw + (rng.uniform(5, 20) if rng.random() < 0.03 else 0)


def skew(rng: random.Random) -> Iterator[float]:
    while True:
        yield rng.expovariate(1) - 1


def two_modes(rng: random.Random) -> Iterator[float]:
    share, gap = rng.uniform(0.15, 0.5), rng.uniform(3, 8)
    for draw in normal(rng):
        yield (draw + gap * (rng.random() < share)) / math.sqrt(1 + gap**2 * share * (1 - share))


def correlated(rng: random.Random) -> Iterator[float]:
    carried, level = rng.uniform(0.3, 0.7), rng.gauss(0, 1)
    for draw in normal(rng):
        level = carried * level + math.sqrt(1 - carried**2) * draw
        yield level


def constant(_: random.Random) -> Iterator[float]:
    while True:
        yield 0


# Each but the last has a standard deviation of 1, spikes aside.
NOISES: dict[str, Callable[[random.Random], Iterator[float]]] = {
    "normal": normal,
    "spikes": spikes,
    "skew": skew,
    "two modes": two_modes,
    "correlated": correlated,
    "coarse timer": normal,
    "gaps": normal,
    "constant": constant,
}


def history(rng: random.Random, noise: str, runs: int, has_steps: bool) -> History:
    """Steps are 2 to 8 times the noise, and at least 3%."""
    deviation, level = rng.uniform(0.005, 0.05), 10 ** rng.uniform(-1, 4)
    tick = level * deviation * rng.uniform(0.8, 2)
    steps = [0, 0] if has_steps else []
    while any(later - earlier < LEAST_APART for earlier, later in zip(steps, steps[1:])):
        steps = sorted(rng.randrange(LEAST_APART, runs - LEAST_APART) for _ in range(rng.randint(1, 3)))
    values: list[float | None] = []
    for run, draw in zip(range(runs), NOISES[noise](rng)):
        if run in steps:
            level *= math.exp(rng.choice([-1, 1]) * max(rng.uniform(2, 8) * deviation, LEAST_STEP * 1.02))
        value = level * math.exp(deviation * draw)
        is_missing = noise == "gaps" and rng.random() < 0.15 and run not in steps
        values.append(None if is_missing else round(value / tick) * tick if noise == "coarse timer" else value)
    return History(noise, values, steps)


def histories(seed: int, count: int, runs: int) -> list[History]:
    """Every kind of noise in turn, half of each with steps."""
    rng, noises = random.Random(seed), list(NOISES)
    return [history(rng, noises[index // 2 % len(noises)], runs, index % 2 == 1) for index in range(count)]
