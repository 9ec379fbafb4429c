"""What someone without Driftbook would write for each workload. Each imports only what it needs, since that is timed."""

import sys
from pathlib import Path


def junit(folder: str, database: str) -> None:
    import duckdb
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
    import duckdb

    with duckdb.connect(database) as connection:
        connection.execute(f"ATTACH '{store}' AS store (READ_ONLY)")
        connection.execute(
            "CREATE TABLE cases AS SELECT run_id, job, started_at, test, status::VARCHAR AS status "
            "FROM store.test_cases JOIN store.runs USING (run_id)"
        )


def count(database: str) -> None:
    import duckdb

    with duckdb.connect(database, read_only=True) as connection:
        connection.execute("""
            SELECT test, job, started_at > (SELECT max(started_at) FROM cases) - INTERVAL 7 DAY AS is_recent,
                   count(*), count_if(status = 'passed')
            FROM (FROM cases QUALIFY row_number() OVER (PARTITION BY run_id, test ORDER BY status = 'passed' DESC) = 1)
            GROUP BY ALL
        """).fetchnumpy()


def copy(query: str, file: str) -> None:
    import duckdb

    duckdb.sql(query).write_csv(file)


def download(port: str, *paths: str) -> None:
    """Neither unpacks nor parses. Prints how many bytes came."""
    from http.client import HTTPConnection

    connection, size = HTTPConnection("127.0.0.1", int(port)), 0
    for path in paths:
        connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
        reply = connection.getresponse()
        while piece := reply.read(1 << 16):
            size += len(piece)
    print(size)


def load_json(file: str) -> None:
    import json

    json.loads(Path(file).read_text().partition("=")[2])


def google_client(port: str, query: str) -> None:
    """Google's own client, over REST. Prints how many rows came."""
    from google.auth.credentials import AnonymousCredentials
    from google.cloud import bigquery

    options = {"api_endpoint": f"http://127.0.0.1:{port}"}
    client = bigquery.Client("payer", AnonymousCredentials(), client_options=options)
    print(client.query(query).result().to_arrow(create_bqstorage_client=False).num_rows)


if __name__ == "__main__":
    peers = [junit, as_text, count, copy, download, load_json, google_client]
    {peer.__name__.replace("_", "-"): peer for peer in peers}[sys.argv[1]](*sys.argv[2:])
