"""The import of large files."""

import json
import random
from operator import add
from pathlib import Path

from bench import Bench, python_peer
from table import Row, Target, beside
from timing import Cost, expect

CASES, FAILURES = 2000, 40


def write_reports(folder: Path, files: int) -> None:
    rng = random.Random(1)
    starts = [f'<testcase classname="package{case % 40}" name="behaviour number {case}" ' for case in range(CASES)]
    ends = [f'time="{milliseconds / 1000:.3f}"></testcase>\n' for milliseconds in range(1000)]
    for index in range(files):
        lines = list(map(add, starts, rng.choices(ends, k=CASES)))
        for case in rng.sample(range(CASES), FAILURES):
            lines[case] = lines[case].replace("></", '><failure message="timed out"/></')
        (folder / f"{index}.xml").write_text(f'<testsuite name="suite">\n{"".join(lines)}</testsuite>\n')


def junit(bench: Bench) -> Row:
    bench.need_for_peer("duckdb", "junitparser", "pyarrow")
    files = bench.scaled(500)
    reports = bench.data(f"junit-{files}", lambda folder: write_reports(folder, files))

    def ours(workspace: Path) -> Cost:
        cost = bench.driftbook(workspace, "import", reports).cost
        _, counts = bench.json(
            workspace, "sql", "SELECT count(*) AS cases, count_if(status = 'failed') AS failed FROM test_cases"
        )
        expect("the stored cases", counts, [{"cases": files * CASES, "failed": files * FAILURES}])
        return cost

    return beside(
        f"Import {files * CASES:,} JUnit cases in {files:,} files",
        bench.measure(ours),
        "junitparser into DuckDB through Arrow",
        bench.measure_peer(lambda scratch: python_peer("junit", reports, scratch / "peer.duckdb").cost),
        Target(1 / 10),
    )


def write_history(file: Path, runs: int) -> None:
    """As github-action-benchmark writes it, with 500 benchmarks in each run."""
    rng = random.Random(1)
    entries = [
        {
            "commit": {"id": f"{run:040}", "timestamp": "2026-01-01T00:00:00Z"},
            "date": 1_777_593_600_000 + 3_600_000 * run,
            "tool": "cargo",
            "benches": [
                {"name": f"module::benchmark_{index}", "value": rng.randrange(10**6), "range": "± 12", "unit": "ns/iter"}
                for index in range(500)
            ],
        }
        for run in range(runs)
    ]
    history = {"lastUpdate": 0, "entries": {"Benchmark": entries}}
    file.write_text(f"window.BENCHMARK_DATA = {json.dumps(history, indent=2, ensure_ascii=False)}")


def data_js(bench: Bench) -> Row:
    runs = bench.scaled(1600)
    file = bench.data(f"data-js-{runs}", lambda folder: write_history(folder / "data.js", runs)) / "data.js"
    megabytes = file.stat().st_size / 1e6

    def ours(workspace: Path) -> Cost:
        first, again = (bench.driftbook(workspace, "import", file).cost for _ in range(2))
        _, counts = bench.json(workspace, "sql", "SELECT count(*) AS samples FROM benchmark_samples")
        expect("the stored samples", counts, [{"samples": 500 * runs}])
        return Cost(first.seconds, max(first.megabytes, again.megabytes))

    return beside(
        f"Import a `data.js` of {megabytes:.0f} MB",
        bench.measure(ours),
        "Python's `json.loads`, storing nothing",
        bench.measure_peer(lambda _: python_peer("load-json", file).cost),
        Target(None, megabytes=round(4 * megabytes)),
    )


def wide_table(bench: Bench) -> Row:
    def imported(columns: int) -> Cost:
        def once(workspace: Path) -> Cost:
            rows = [["time", *(f"b{index} (ms)" for index in range(columns))]]
            rows += [[f"2026-01-{day:02}", *(str(day + index) for index in range(columns))] for day in range(1, 11)]
            (table := workspace / "wide.csv").write_text("".join(",".join(row) + "\n" for row in rows))
            cost = bench.driftbook(workspace, "import", table).cost
            _, counts = bench.json(workspace, "sql", "SELECT count(*) AS samples FROM benchmark_samples")
            expect("the stored samples", counts, [{"samples": 10 * columns}])
            return cost

        return bench.measure(once)

    columns = bench.scaled(2000)
    workload = f"Import a table of {10 * columns:,} columns"
    return beside(workload, imported(10 * columns), f"one of {columns:,}", imported(columns), Target(10))
