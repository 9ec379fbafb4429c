"""Simulated benchmark histories in a store, and what is done with them each day."""

import csv
import json
import random
import tempfile
from pathlib import Path

from bench import Bench
from histories import histories
from large_store import copy_workspace
from table import Row, Target, beside
from timing import Cost, expect

RUNS = 1000
START = 1_600_000_000


def import_table(bench: Bench, workspace: Path, series: list[list[float | None]], runs: range) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with open(table := Path(folder) / "history.csv", "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["time", "commit", *(f"b{index} (ms)" for index in range(len(series)))])
            writer.writerows([START + 3600 * run, f"{run:040}", *(own[run] for own in series)] for run in runs)
        bench.driftbook(workspace, "import", table, "--branch", "main")


def simulated(count: int, runs: int) -> list[list[float | None]]:
    """The values are times, so the scan also models the machines."""
    return [own.values for own in histories(1, count, runs)]


def scanned(bench: Bench, workspace: Path, scratch: Path) -> tuple[Cost, list[tuple[str, str, float]]]:
    copy_workspace(workspace, scratch)
    cost, answer = bench.json(scratch, "scan")
    return cost, sorted((own["subject"], own["at"]["commit"], own["after"]) for own in answer["findings"])


def second_scan(bench: Bench, new_runs: int, words: str, target: Target) -> Row:
    count = bench.scaled(2000)
    series = simulated(count, RUNS + 1)
    kept = bench.data(f"series-{count}", lambda folder: import_table(bench, folder, series, range(RUNS)))
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        workspaces = Path(one), Path(other)
        scanned(bench, kept, workspaces[0])
        copy_workspace(kept, workspaces[1])
        for workspace in workspaces if new_runs else ():
            import_table(bench, workspace, series, range(RUNS, RUNS + new_runs))
        answers = []

        def once(workspace: Path, scratch: Path) -> Cost:
            cost, findings = scanned(bench, workspace, scratch)
            answers.append(findings)
            expect("whether the findings are those of the other scans", findings == answers[0], True)
            return cost

        return beside(
            f"Scan {count:,} benchmarks of {RUNS:,} runs again, {words}",
            bench.measure(lambda scratch: once(workspaces[0], scratch)),
            "the first scan of the same data",
            bench.measure_peer(lambda scratch: once(workspaces[1], scratch)),
            target,
        )


def unchanged(bench: Bench) -> Row:
    return second_scan(bench, 0, "with nothing new", Target(1 / 10))


def after_a_run(bench: Bench) -> Row:
    return second_scan(bench, 1, "after one more run", Target(1 / 5))


def gate(bench: Bench) -> Row:
    count, rng = bench.scaled(200), random.Random(1)
    series: list[list[float | None]] = [[rng.gauss(100, 1) for _ in range(1400)] for _ in range(count)]

    def against(runs: int) -> Cost:
        kept = bench.data(f"gate-{count}x{runs}", lambda folder: import_table(bench, folder, series, range(runs)))

        def once(scratch: Path) -> Cost:
            values = ",".join("150" if index == 0 else "100" for index in range(count))
            names = ",".join(f"b{index} (ms)" for index in range(count))
            (new := scratch / "new.csv").write_text(f"time,{names}\n{START + 3600 * 2000},{values}\n")
            cost, compared = bench.json(kept, "compare", "--history", "main", new)
            expect("the findings", [own["subject"] for own in compared["findings"]], ["b0"])
            return cost

        return bench.measure(once)

    workload = f"`compare --history` of {count:,} benchmarks against 1,400 runs"
    return beside(workload, against(1400), "the same against 150 runs", against(150), Target(1.3))


def list_of_names(bench: Bench) -> Row:
    count = bench.scaled(150_000)

    def listed(names: int) -> Cost:
        def fill(workspace: Path) -> None:
            results = {f"benchmark {index}": {"latency": {"value": 1 + index}} for index in range(names)}
            (file := workspace / "results.json").write_text(json.dumps(results))
            bench.driftbook(workspace, "import", file)

        workspace = bench.data(f"names-{names}", fill)
        expect("whether the first is listed", "benchmark 0 " in bench.driftbook(workspace, "trend").output, True)
        return bench.measure(lambda _: bench.driftbook(workspace, "trend").cost)

    return beside(f"`trend` on {count:,} names", listed(count), "the same on 100 names", listed(100), Target(5))
