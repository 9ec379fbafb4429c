"""The download of a remote result into the cache."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bigquery
from bench import Bench, python_peer
from exporting import check_numbered
from table import Row, Target, beside
from timing import Cost, expect

ASK = ["sql", f"SELECT {', '.join(bigquery.COLUMNS)} FROM shop.results", "--on", "warehouse"]
PAGE_SECONDS = 0.15


@contextmanager
def stand_in(pages: Path, encoding: str, delay: float) -> Iterator[str]:
    """Gives its port."""
    command = [sys.executable, bigquery.__file__, str(pages), encoding, str(delay)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        yield server.stdout.readline().strip()


def rendered(bench: Bench) -> tuple[int, Path]:
    rows = bench.scaled(1_000_000)
    return rows, bench.data(f"pages-{rows}", lambda folder: bigquery.write_pages(folder, rows))


def fetch(bench: Bench, port: str, rows: int, workspace: Path) -> Cost:
    url = f"http://127.0.0.1:{port}/bigquery/v2"
    bench.driftbook(workspace, "source", "add", "bigquery", "warehouse", "--project", "payer", "--url", url)
    cost = bench.driftbook(workspace, *ASK, DRIFTBOOK_TOKEN_WAREHOUSE="token").cost
    bench.driftbook(workspace, "--offline", "--format", "csv", *ASK, out=workspace / "cached.csv")
    check_numbered(workspace / "cached.csv", rows)
    return cost


def beside_googles_client(bench: Bench) -> Row:
    """The pages are gzipped, as Google sends them."""
    bench.need_for_peer("google_crc32c", "pyarrow")
    rows, pages = rendered(bench)
    with stand_in(pages, "gzip", PAGE_SECONDS) as port:

        def peer(_: Path) -> Cost:
            ran = python_peer("google-client", port, ASK[1])
            expect("the rows that the peer read", int(ran.output), rows)
            return ran.cost

        return beside(
            f"Fetch {rows:,} rows, at {PAGE_SECONDS * 1000:.0f} ms a page",
            bench.measure(lambda workspace: fetch(bench, port, rows, workspace)),
            "Google's Python client over REST, into Arrow",
            bench.measure_peer(peer),
            Target(1 / 3, megabytes=300),
        )


def beside_a_download(bench: Bench) -> Row:
    rows, pages = rendered(bench)
    starts = range(0, rows, bigquery.PAGE_ROWS)
    size = sum(bigquery.page_file(pages, start, "identity").stat().st_size for start in starts)
    with stand_in(pages, "identity", 0) as port:

        def peer(_: Path) -> Cost:
            ran = python_peer(
                "download", port, *(f"/bigquery/v2/projects/payer/queries/job?pageToken={start}" for start in starts)
            )
            expect("the bytes that the peer downloaded", int(ran.output), size)
            return ran.cost

        return beside(
            f"Cache a remote result of {rows:,} rows, sent as {size / 1e6:,.1f} MB of plain JSON",
            bench.measure(lambda workspace: fetch(bench, port, rows, workspace)),
            f"only downloading the same pages, at {bigquery.MEGABITS} Mbit/s",
            bench.measure_peer(peer),
            Target(1.3, megabytes=300),
        )
