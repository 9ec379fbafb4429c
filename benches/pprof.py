"""Writes a simulated CPU profile as `profile.proto`."""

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


def write_profile(path: Path, stacks: int, seed: int) -> None:
    """Every profile has the same distinct stacks, of 4 to 20 frames. The seed decides their samples."""
    shapes, weights = random.Random(0), random.Random(seed)
    ids = [varint(number) for number in range(1, FUNCTIONS + 1)]
    distinct: dict[bytes, None] = {}
    while len(distinct) < stacks:
        frames = [shapes.randrange(min(2 ** (depth + 1), FUNCTIONS)) for depth in range(shapes.randint(4, 20))]
        distinct[b"".join(ids[frame] for frame in reversed(frames))] = None
    strings = ["", "samples", "count", "cpu", "nanoseconds"]
    parts = [field(1, field(1, 1) + field(2, 2)), field(1, field(1, 3) + field(2, 4))]
    for stack in distinct:
        samples = weights.randint(1, 9)
        parts.append(field(2, field(1, stack) + field(2, varint(samples) + varint(samples * PERIOD))))
    for number in range(1, FUNCTIONS + 1):
        parts.append(field(4, field(1, number) + field(4, field(1, number))))
        parts.append(field(5, field(1, number) + field(2, len(strings))))
        strings.append(f"shop/package{number % 50}.function{number}")
    parts += [field(6, text.encode()) for text in strings]
    parts += [field(11, field(1, 3) + field(2, 4)), field(12, PERIOD)]
    path.write_bytes(gzip.compress(b"".join(parts), 1))
