"""The download of a remote result into the cache."""

import subprocess
import sys
from pathlib import Path

import bigquery
from bench import Bench, python_peer
from exporting import check_numbered
from table import Row, Target, beside
from timing import Cost, expect

ASK = ["sql", f"SELECT {', '.join(bigquery.COLUMNS)} FROM shop.results", "--on", "warehouse"]


def cache(bench: Bench, encoding: str, words: str) -> Row:
    rows = bench.scaled(1_000_000)
    pages = bench.data(f"pages-{rows}", lambda folder: bigquery.write_pages(folder, rows))
    starts = range(0, rows, bigquery.PAGE_ROWS)
    size = sum(bigquery.page_file(pages, start, encoding).stat().st_size for start in starts)
    command = [sys.executable, bigquery.__file__, str(pages), encoding]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as stand_in:
        assert stand_in.stdout
        port = stand_in.stdout.readline().strip()

        def ours(workspace: Path) -> Cost:
            url = f"http://127.0.0.1:{port}/bigquery/v2"
            bench.driftbook(workspace, "source", "add", "bigquery", "warehouse", "--project", "payer", "--url", url)
            cost = bench.driftbook(workspace, *ASK, DRIFTBOOK_TOKEN_WAREHOUSE="token").cost
            bench.driftbook(workspace, "--offline", "--format", "csv", *ASK, out=workspace / "cached.csv")
            check_numbered(workspace / "cached.csv", rows)
            return cost

        def peer(_: Path) -> Cost:
            ran = python_peer(
                "download", port, *(f"/bigquery/v2/projects/payer/queries/job?pageToken={start}" for start in starts)
            )
            expect("the bytes that the peer downloaded", int(ran.output), size)
            return ran.cost

        return beside(
            f"Cache a remote result of {rows:,} rows, sent as {size / 1e6:,.1f} MB of {words}",
            bench.measure(ours),
            f"only downloading the same pages, at {bigquery.MEGABITS} Mbit/s",
            bench.measure_peer(peer),
            Target(1.3, megabytes=300),
        )


def compressed(bench: Bench) -> Row:
    """As Google sends them."""
    return cache(bench, "gzip", "gzipped JSON")


def plain(bench: Bench) -> Row:
    return cache(bench, "identity", "plain JSON")
