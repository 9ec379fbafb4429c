"""Writes two simulated CPU profiles of a service as folded stacks."""

import random
from pathlib import Path

FUNCTIONS, CALLEES = 20_000, 12
SHALLOWEST, DEEPEST = 3, 60
LAYERS = ["http", "rpc", "storage", "index", "codec", "cache", "auth", "runtime"]
VERBS = ["handle", "read", "write", "decode", "encode", "lookup", "poll", "flush", "merge", "visit"]


def write_pair(base: Path, new: Path, size: int, slower: str) -> None:
    """Each has about `size` bytes. They walk one call graph, so neighbouring lines share their callers, as a
    collapser's do. A tenth of each side's stacks are its own, and the leaf `slower` takes five times as long in `new`."""
    rng = random.Random(1)
    names = [f"shop::{rng.choice(LAYERS)}::Part{number // 10}::{VERBS[number % 10]}" for number in range(FUNCTIONS)]
    callees = [[int(FUNCTIONS * rng.random() ** 2) for _ in range(CALLEES)] for _ in names]
    stack, written = [(0, "shop")], 0
    with open(base, "w") as before, open(new, "w") as after:
        while written < size:
            del stack[max(len(stack) - 1 - int(rng.expovariate(1 / 4)), SHALLOWEST) :]
            for _ in range(min(1 + int(rng.expovariate(1 / 4)), DEEPEST - len(stack))):
                caller, path = stack[-1]
                callee = rng.choice(callees[caller])
                stack.append((callee, f"{path};{names[callee]}"))
            is_slower, side = rng.random() < 0.03, rng.random()
            path = f"{stack[-1][1]};{slower}" if is_slower else stack[-1][1]
            usual = min(rng.paretovariate(1.5), 200)
            if side > 0.09:
                written += before.write(f"{path} {round(usual * rng.uniform(0.7, 1.3))}\n")
            if side < 0.91:
                after.write(f"{path} {round(usual * rng.uniform(0.7, 1.3)) * (5 if is_slower else 1)}\n")
