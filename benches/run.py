"""Times Driftbook beside a peer on seeded data, and prints a Markdown table.

usage: run.py DRIFTBOOK [SCALE]
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from large_store import JOBS, TESTS, import_days
from pprof import write_profile

REPEATS = 3
PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]

Command = Callable[[Path], list[str]]


def measure(command: Command) -> tuple[float, float]:
    """The median seconds, and the peak megabytes. Each repeat gets an empty folder."""
    seconds, megabytes = [], []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as scratch, open(Path(scratch) / "out", "wb") as out:
            started = time.perf_counter()
            child = subprocess.Popen(command(Path(scratch)), stdout=out, stderr=out)
            _, status, usage = os.wait4(child.pid, 0)
            seconds.append(time.perf_counter() - started)
            megabytes.append(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
            if status != 0:
                sys.exit(f"failed: {child.args}\n{Path(out.name).read_text()[-2000:]}")
    return statistics.median(seconds), max(megabytes)


def report(workload: str, ours: Command, peer_name: str, peer: Command) -> None:
    (own_time, own_memory), (peer_time, peer_memory) = measure(ours), measure(peer)
    print(
        f"| {workload} | {own_time:.2f} s, {own_memory:.0f} MB | {peer_name} "
        f"| {peer_time:.2f} s, {peer_memory:.0f} MB | {own_time / peer_time:.2f} |",
        flush=True,
    )


def write_junit(folder: Path, files: int, cases: int) -> None:
    rng = random.Random(1)
    for index in range(files):
        lines = [
            f'<testcase classname="package{case % 40}" name="behaviour number {case}" time="{rng.random():.3f}">'
            + ('<failure message="timed out"/>' if rng.random() < 0.02 else "")
            + "</testcase>\n"
            for case in range(cases)
        ]
        (folder / f"{index}.xml").write_text(f'<testsuite name="suite">\n{"".join(lines)}</testsuite>\n')


def compare_profiles(driftbook: str, stacks: int) -> None:
    if not shutil.which("go"):
        print("| Compare two profiles | skipped: install Go, whose pprof is the peer | | | |")
        return
    with tempfile.TemporaryDirectory() as folder:
        base, new = f"{folder}/base.pb.gz", f"{folder}/new.pb.gz"
        for seed, path in enumerate([base, new]):
            write_profile(Path(path), stacks, seed)
        report(
            f"Compare two profiles of {stacks:,} distinct stacks",
            lambda scratch: [driftbook, "-w", str(scratch), "compare", base, new],
            "`go tool pprof -diff_base -top`",
            lambda _: ["go", "tool", "pprof", "-symbolize=none", "-top", "-diff_base", base, new],
        )


def scan_large_store(driftbook: str, days: int) -> None:
    with tempfile.TemporaryDirectory() as workspace:
        import_days(driftbook, workspace, range(days))
        store, texts = f"{workspace}/.driftbook/store.duckdb", f"{workspace}/texts.duckdb"
        subprocess.run([*PEERS, "as-text", store, texts], check=True)
        ours = [driftbook, "-w", workspace]
        report(
            f"Scan {days * JOBS * TESTS:,} test results",
            lambda _: [*ours, "scan"],
            "DuckDB removing retries and counting, on text columns",
            lambda _: [*PEERS, "count", texts],
        )
        report(
            "`findings list` on that store",
            lambda _: [*ours, "findings", "list"],
            "`driftbook sql 'SELECT 1'` on it",
            lambda _: [*ours, "--format", "csv", "sql", "SELECT 1"],
        )


def main(driftbook: str, scale: float) -> None:
    print("| Workload | Driftbook | Peer | Peer's | Ratio of times |\n| --- | --- | --- | --- | --: |")
    with tempfile.TemporaryDirectory() as reports:
        files = max(round(500 * scale), 1)
        write_junit(Path(reports), files, 2000)
        report(
            f"Import {files * 2000:,} JUnit cases in {files} files",
            lambda scratch: [driftbook, "-w", str(scratch), "import", reports],
            "junitparser into DuckDB through Arrow",
            lambda scratch: [*PEERS, "junit", reports, str(scratch / "peer.duckdb")],
        )
    scan_large_store(driftbook, max(round(40 * scale), 1))
    compare_profiles(driftbook, round(200_000 * scale))
    rows = round(10_000_000 * scale)
    query = f"SELECT range AS id, 'test ' || range % 1000 AS name, range / 7 AS value FROM range({rows})"
    report(
        f"Export {rows:,} rows to CSV",
        lambda scratch: [driftbook, "-w", str(scratch), "--format", "csv", "sql", query],
        "DuckDB's `COPY`",
        lambda scratch: [*PEERS, "copy", query, str(scratch / "peer.csv")],
    )


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 1.0)
