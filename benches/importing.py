"""The import of test reports."""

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
        Target(1 / 15),
    )
