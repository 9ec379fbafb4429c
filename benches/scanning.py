"""The command line on the large store."""

import tempfile
import time
from pathlib import Path

from bench import Bench, python_peer
from large_store import DAYS, LargeStore, copy_workspace, start_of
from table import Row, Target, beside
from timing import Cost, expect

Levels = list[tuple[str, float, float, str]]


def scan_copy(store: LargeStore, workspace: Path, scratch: Path) -> tuple[Cost, Levels]:
    """A scan may keep its work, so no repeat sees another's workspace."""
    copy_workspace(workspace, scratch)
    cost, scanned = store.bench.json(scratch, "scan")
    store.check_findings(scanned["findings"])
    # Only the broken tests: a chance finding stays from an earlier scan, and a first scan may not have it.
    broken = {store.names[test] for test in store.broken}
    findings = [own for own in scanned["findings"] if own["subject"] in broken]
    return cost, sorted((own["subject"], own["before"], own["after"], own["compared"]) for own in findings)


def full_scan(bench: Bench) -> Row:
    bench.need_for_peer("duckdb")
    store = LargeStore(bench)
    workspace = store.unscanned()

    def write_texts(folder: Path) -> None:
        python_peer("as-text", workspace / ".driftbook/store.duckdb", folder / "cases.duckdb")

    return beside(
        f"Full scan of {store.results:,} test results, with its statistics",
        bench.measure(lambda scratch: scan_copy(store, workspace, scratch)[0]),
        "DuckDB removing retries and counting, on text columns",
        bench.measure_peer(
            lambda _: python_peer("count", bench.data(f"texts-{store.size}", write_texts) / "cases.duckdb").cost
        ),
        Target(1 / 10),
    )


def unchanged(bench: Bench) -> Row:
    store = LargeStore(bench)
    with tempfile.TemporaryDirectory() as scanned:
        store.scan_into(Path(scanned))
        return beside(
            "Scan them again, with nothing new",
            bench.measure(lambda scratch: scan_copy(store, Path(scanned), scratch)[0]),
            "the first scan",
            bench.measure_peer(lambda scratch: scan_copy(store, store.unscanned(), scratch)[0]),
            Target(1 / 10),
        )


def rescan(bench: Bench) -> Row:
    store = LargeStore(bench)
    answers: list[Levels] = []
    new_day = time.strftime("%Y-%m-%d", time.gmtime(start_of(DAYS)))

    def after_another_day(workspace: Path) -> Cost:
        def once(scratch: Path) -> Cost:
            cost, levels = scan_copy(store, workspace, scratch)
            answers.append(levels)
            expect("the findings that lack the new day", [own for own in levels if new_day not in own[-1]], [])
            expect("the findings of another scan of the same data", levels, answers[0])
            return cost

        store.import_days(workspace, range(DAYS, DAYS + 1))
        store.check_days(workspace, DAYS + 1)
        return bench.measure(once)

    with tempfile.TemporaryDirectory() as scanned:
        store.scan_into(Path(scanned))
        ours, peer = after_another_day(Path(scanned)), None
    if bench.has_peers:
        with tempfile.TemporaryDirectory() as unscanned:
            copy_workspace(store.unscanned(), Path(unscanned))
            peer = after_another_day(Path(unscanned))
    return beside("Rescan after one more day", ours, "the first scan of the same data", peer, Target(1 / 5))


def findings_list(bench: Bench) -> Row:
    store = LargeStore(bench)
    with tempfile.TemporaryDirectory() as folder:
        store.scan_into(workspace := Path(folder))
        store.check_findings(bench.json(workspace, "findings", "list")[1]["findings"])

        def ours(_: Path) -> Cost:
            ran = bench.driftbook(workspace, "findings", "list")
            expect("whether the broken tests are listed", store.event_title in ran.output, True)
            return ran.cost

        return beside(
            "`findings list` on the large store",
            bench.measure(ours),
            "`driftbook sql 'SELECT 1'` on it",
            bench.measure_peer(lambda _: bench.driftbook(workspace, "--format", "csv", "sql", "SELECT 1").cost),
            Target(2),
        )
