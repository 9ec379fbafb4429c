"""Writes two simulated CPU profiles as `profile.proto`."""

import gzip
import random
from pathlib import Path

FUNCTIONS = 5000
PERIOD = 10_000_000


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(tag: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(tag << 3) + varint(value)
    return varint(tag << 3 | 2) + varint(len(value)) + value


def distinct_stacks(count: int) -> list[bytes]:
    """Of 4 to 20 frames, leaf first."""
    rng, ids = random.Random(0), [varint(number) for number in range(1, FUNCTIONS + 1)]
    choices = [ids[: 2 ** (depth + 1)] for depth in reversed(range(20))]
    distinct: dict[bytes, None] = {}
    while len(distinct) < count:
        batch = zip(*(rng.choices(own, k=min(count - len(distinct), 10_000)) for own in choices))
        distinct.update((b"".join(frames[rng.randint(0, 16) :]), None) for frames in batch)
    return list(distinct)


def values(samples: int) -> bytes:
    return field(2, varint(samples) + varint(samples * PERIOD))


def write_pair(base: Path, new: Path, count: int, slower: str) -> None:
    """Both have the same `count` stacks. The leaf `slower` takes five times as long in `new`."""
    stacks = [field(1, stack) for stack in distinct_stacks(count - 1)]
    names = [f"shop/package{number % 50}.function{number}" for number in range(1, FUNCTIONS + 1)] + [slower]
    strings = ["", "samples", "count", "cpu", "nanoseconds"]
    for path, factor in ((base, 1), (new, 5)):
        weights = random.Random(factor).choices([values(samples) for samples in range(1, 10)], k=len(stacks))
        parts = [field(1, field(1, 1) + field(2, 2)), field(1, field(1, 3) + field(2, 4))]
        parts += [field(2, stack + weight) for stack, weight in zip(stacks, weights)]
        parts.append(field(2, field(1, varint(len(names)) + varint(1)) + values(factor * count // 10)))
        for number in range(1, len(names) + 1):
            parts.append(field(4, field(1, number) + field(4, field(1, number))))
            parts.append(field(5, field(1, number) + field(2, len(strings) + number - 1)))
        parts += [field(6, text.encode()) for text in strings + names]
        parts += [field(11, field(1, 3) + field(2, 4)), field(12, PERIOD)]
        path.write_bytes(gzip.compress(b"".join(parts), 1))
