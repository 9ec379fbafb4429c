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


def copy(query: str, file: str) -> None:
    duckdb.sql(query).write_csv(file)


if __name__ == "__main__":
    {"junit": junit, "copy": copy}[sys.argv[1]](*sys.argv[2:])
