"""A stand-in for BigQuery on loopback. It answers any query with pages that were rendered before.

usage: bigquery.py FOLDER gzip|identity SECONDS

Each page of rows starts after so many seconds. It prints its port, and serves until its standard input closes.
"""

import gzip
import json
import random
import sys
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

MEGABITS = 200
PAGE_ROWS = 50_000
PIECE = 1 << 16
COLUMNS = {
    "id": "INTEGER",
    "test": "STRING",
    "job": "STRING",
    "started": "TIMESTAMP",
    "seconds": "FLOAT",
    "passed": "BOOLEAN",
}
BYTES = str(1 << 30)
STATISTICS = {
    "totalBytesProcessed": BYTES,
    "totalBytesBilled": BYTES,
    "totalBytesProcessedAccuracy": "PRECISE",
    "statementType": "SELECT",
}


def page_file(folder: Path, start: int, encoding: str) -> Path:
    return folder / (f"{start}.json.gz" if encoding == "gzip" else f"{start}.json")


def write_pages(folder: Path, rows: int) -> None:
    """A page's token is the number of its first row."""
    rng = random.Random(1)
    tests = [f"[sig-{test % 20}] behaviour number {test}" for test in range(10_000)]
    jobs = [f"periodic-e2e-{job}" for job in range(50)]
    schema = {"fields": [{"name": name, "type": kind, "mode": "NULLABLE"} for name, kind in COLUMNS.items()]}
    reference = {"projectId": "payer", "jobId": "job", "location": "US"}
    about = {"jobReference": reference, "jobComplete": True, "schema": schema, "totalRows": str(rows)}
    (folder / "head.json").write_text(json.dumps(about))
    for start in range(0, rows, PAGE_ROWS):
        end = min(start + PAGE_ROWS, rows)
        head = about | ({"pageToken": str(end)} if end < rows else {})
        lines = ",".join(
            f'{{"f":[{{"v":"{row}"}},{{"v":"{test}"}},{{"v":"{job}"}},{{"v":"{1_777_593_600 + row}000000"}},'
            f'{{"v":"{60 * rng.random():.3f}"}},{{"v":"{"true" if rng.random() < 0.98 else "false"}"}}]}}'
            for row, test, job in zip(
                range(start, end), rng.choices(tests, k=PAGE_ROWS), rng.choices(jobs, k=PAGE_ROWS)
            )
        )
        page = f'{json.dumps(head)[:-1]},"rows":[{lines}]}}'.encode()
        page_file(folder, start, "identity").write_bytes(page)
        page_file(folder, start, "gzip").write_bytes(gzip.compress(page, 4))


class Link:
    """One rate for all connections. Idle time earns no more credit than a late wake-up needs."""

    SLACK_SECONDS = 0.005

    def __init__(self) -> None:
        self.lock, self.free_at = threading.Lock(), 0.0

    def carry(self, size: int) -> None:
        with self.lock:
            now = time.monotonic()
            self.free_at = max(self.free_at, now - self.SLACK_SECONDS) + 8 * size / (MEGABITS * 1e6)
            wait = self.free_at - now
        time.sleep(max(wait, 0))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, folder: Path, encoding: str, delay: float, link: Link, *arguments: Any) -> None:
        self.folder, self.encoding, self.delay, self.link = folder, encoding, delay, link
        super().__init__(*arguments)

    def reply(self, status: int, body: bytes, encoding: str = "identity") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if encoding != "identity":
            self.send_header("Content-Encoding", encoding)
        self.end_headers()
        for at in range(0, len(body), PIECE):
            piece = body[at : at + PIECE]
            self.link.carry(len(piece))
            self.wfile.write(piece)

    def refuse(self, message: str) -> None:
        self.reply(
            400, json.dumps({"error": {"code": 400, "message": message, "errors": [{"reason": "invalid"}]}}).encode()
        )

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        job = {
            "jobReference": asked.get("jobReference", {}) | {"location": "US"},
            "configuration": asked["configuration"],
            "status": {"state": "DONE"},
            "statistics": {"query": STATISTICS},
        }
        self.reply(200, json.dumps(job).encode())

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        page = page_file(self.folder, int(query.get("pageToken", query.get("startIndex", 0))), self.encoding)
        if "/tables/" in url.path:
            self.reply(200, b'{"type": "TABLE"}')
        elif "/queries/" in url.path and query.get("maxResults") == "0":
            self.reply(200, (self.folder / "head.json").read_bytes())
        elif "/queries/" not in url.path or not page.is_file() or int(query.get("maxResults", PAGE_ROWS)) < PAGE_ROWS:
            self.refuse(f"the stand-in has only whole pages of {PAGE_ROWS} rows, and not {self.path}")
        elif self.encoding == "gzip" and "gzip" not in self.headers.get("Accept-Encoding", ""):
            self.refuse("the peer takes gzip, and this client does not")
        else:
            time.sleep(self.delay)
            self.reply(200, page.read_bytes(), self.encoding)

    def log_message(self, format: str, *arguments: Any) -> None:
        """Silent, since standard error is the reader's."""


def main(folder: Path, encoding: str, delay: float) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, folder, encoding, delay, Link()))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
