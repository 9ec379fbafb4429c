"""What someone without Driftbook would write for each workload."""

import sys
from pathlib import Path

import duckdb


def junit(folder: str, database: str) -> None:
    import pyarrow
    from junitparser import JUnitXml

    columns: list[list[object]] = [[] for _ in range(6)]
    for path in sorted(Path(folder).iterdir()):
        for suite in JUnitXml.fromfile(str(path)):
            for case in suite:
                row = (path.name, suite.name, case.classname, case.name, case.time, case.is_passed)
                for column, value in zip(columns, row):
                    column.append(value)
    with duckdb.connect(database) as connection:
        names = ["file", "suite", "class", "name", "seconds", "passed"]
        connection.from_arrow(pyarrow.table(columns, names=names)).create("cases")


def as_text(store: str, database: str) -> None:
    """Every try of every test as a row of text, for `count`."""
    with duckdb.connect(database) as connection:
        connection.execute(f"ATTACH '{store}' AS store (READ_ONLY)")
        connection.execute(
            "CREATE TABLE cases AS SELECT run_id, job, started_at, test, status::VARCHAR AS status "
            "FROM store.test_cases JOIN store.runs USING (run_id)"
        )


def count(database: str) -> None:
    with duckdb.connect(database, read_only=True) as connection:
        connection.execute("""
            SELECT test, job, started_at > (SELECT max(started_at) FROM cases) - INTERVAL 7 DAY AS is_recent,
                   count(*), count_if(status = 'passed')
            FROM (FROM cases QUALIFY row_number() OVER (PARTITION BY run_id, test ORDER BY status = 'passed' DESC) = 1)
            GROUP BY ALL
        """).fetchnumpy()


def copy(query: str, file: str) -> None:
    duckdb.sql(query).write_csv(file)


if __name__ == "__main__":
    {"junit": junit, "as-text": as_text, "count": count, "copy": copy}[sys.argv[1]](*sys.argv[2:])
