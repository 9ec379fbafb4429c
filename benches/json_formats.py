"""The memory that a large file of each kind of JSON takes to import."""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import Bench
from table import Row, verdict
from timing import Cost, expect

FUNCTIONS = 2000
MOST_TIMES_THE_FILE = 4


def google(rng: random.Random, size: int) -> Any:
    def row(index: int) -> dict[str, Any]:
        name, time = f"BM_Sort/{index % 5000}", rng.gauss(1e4, 10)
        counts = {"repetitions": 100, "repetition_index": index // 5000, "threads": 1, "iterations": 1000}
        times = {"real_time": time, "cpu_time": time, "time_unit": "ns"}
        return {"name": name, "run_name": name, "run_type": "iteration", **counts, **times}

    return {"context": {"mhz_per_cpu": 3000}, "benchmarks": [row(index) for index in range(size // 245)]}


def pytest(rng: random.Random, size: int) -> Any:
    def result(index: int) -> dict[str, Any]:
        return {"fullname": f"test_{index}", "stats": {"rounds": 1000, "data": [rng.random() for _ in range(1000)]}}

    return {"benchmarks": [result(index) for index in range(size // 20_300)]}


def ctrf(rng: random.Random, size: int) -> Any:
    def test(index: int) -> dict[str, Any]:
        place = {"suite": f"the shop's part {index % 100}", "filePath": f"tests/part{index % 100}.spec.ts", "line": 10}
        times = {"start": 1_777_593_600_000, "stop": 1_777_593_601_000, "duration": rng.randrange(1000)}
        return {"name": f"behaviour number {index} holds", "status": "passed", "rawStatus": "passed", **place, **times}

    return {"reportFormat": "CTRF", "results": {"tests": [test(index) for index in range(size // 235)]}}


def trace(rng: random.Random, size: int) -> Any:
    def event(index: int) -> dict[str, Any]:
        return {"name": f"function{rng.randrange(FUNCTIONS)}", "ph": "X", "ts": 10 * index, "dur": 9, "pid": 1, "tid": 1}

    return {"traceEvents": [event(index) for index in range(size // 82)]}


def cpuprofile(rng: random.Random, size: int) -> Any:
    nodes = [{"id": own, "callFrame": {"functionName": f"function{own}"}} for own in range(FUNCTIONS)]
    samples = rng.choices(range(FUNCTIONS), k=size // 11)
    return {"nodes": nodes, "samples": samples, "timeDeltas": rng.choices(range(900, 1300), k=len(samples))}


def speedscope(rng: random.Random, size: int) -> Any:
    stacks = [rng.choices(range(FUNCTIONS), k=20) for _ in range(10_000)]
    samples = rng.choices(stacks, k=size // 114)
    profile = {"type": "sampled", "unit": "none", "samples": samples, "weights": [1] * len(samples)}
    return {"shared": {"frames": [{"name": f"function{own}"} for own in range(FUNCTIONS)]}, "profiles": [profile]}


def table(rng: random.Random, size: int) -> Any:
    def row(index: int) -> dict[str, Any]:
        run = {"time": 1_777_593_600 + 3600 * (index // 1000), "commit": f"{index // 1000:040}"}
        return {**run, "benchmark": f"b{index % 1000}", "value": rng.random(), "unit": "ms"}

    return [row(index) for index in range(size // 143)]


def imported(bench: Bench, make: Callable[[random.Random, int], Any]) -> tuple[float, str]:
    """Its peak memory as a multiple of the file, and the same in words."""
    size = bench.scaled(100_000_000)

    def write(folder: Path) -> None:
        (folder / "file.json").write_text(json.dumps(make(random.Random(1), size)))

    file = bench.data(f"{make.__name__}-{size}", write) / "file.json"

    def once(workspace: Path) -> Cost:
        cost, answer = bench.json(workspace, "import", file)
        expect(f"whether {make.__name__} gave a run", bool(answer["imported"]), True)
        return cost

    times = bench.measure(once).megabytes / (file.stat().st_size / 1e6)
    return times, f"{make.__name__} {times:.1f}×"


def memory(bench: Bench) -> Row:
    all = [imported(bench, make) for make in (google, pytest, ctrf, trace, cpuprofile, speedscope, table)]
    return Row(
        f"Import JSON of about {bench.scaled(100)} MB: peak memory as a multiple of the file",
        ", ".join(words for _, words in all),
        target=f"at most {MOST_TIMES_THE_FILE} times",
        met=verdict(max(all)[0] <= MOST_TIMES_THE_FILE),
    )
