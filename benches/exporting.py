"""The export of a large result."""

import os
from pathlib import Path

from bench import Bench, python_peer
from table import Row, Target, beside
from timing import Cost, expect


def numbered_query(rows: int) -> str:
    return f"SELECT range AS id, 'test ' || range % 1000 AS name, range / 7 AS value FROM range({rows})"


def check_numbered(path: Path, rows: int) -> None:
    """The CSV file has a heading and `rows` rows, which its first column numbers from 0."""
    with open(path, "rb") as file:
        expect("the lines", sum(piece.count(b"\n") for piece in iter(lambda: file.read(1 << 20), b"")), rows + 1)
        file.seek(-min(file.tell(), 1000), os.SEEK_END)
        expect("the last row", file.read().splitlines()[-1].split(b",")[0].decode(), str(rows - 1))


def csv(bench: Bench) -> Row:
    bench.need_for_peer("duckdb")
    rows = bench.scaled(10_000_000)
    query = numbered_query(rows)

    def ours(workspace: Path) -> Cost:
        cost = bench.driftbook(workspace, "--format", "csv", "sql", query, out=workspace / "rows.csv").cost
        check_numbered(workspace / "rows.csv", rows)
        return cost

    return beside(
        f"Export {rows:,} rows to CSV",
        bench.measure(ours),
        "DuckDB's `COPY`",
        bench.measure_peer(lambda scratch: python_peer("copy", query, scratch / "rows.csv").cost),
        Target(1.5),
    )
