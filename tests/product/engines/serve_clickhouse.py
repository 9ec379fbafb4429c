"""ClickHouse's own embedded engine behind the little of its HTTP interface that a client needs."""

import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session

session = Session()
for statement in sys.argv[2:]:
    session.query(statement)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        options = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        sql = self.rfile.read(int(self.headers["content-length"])).decode()
        output = options.pop("default_format")
        parameters = {name.removeprefix("param_"): options.pop(name) for name in list(options) if name.startswith("param_")}
        try:
            for setting, value in options.items():
                session.query(f"SET {setting} = '{value}'")
            body, code = session.query(sql, output, params=parameters).bytes(), None
        except RuntimeError as error:
            body, code = str(error).encode(), re.search(r"Code: (\d+)", str(error))[1]
        self.send_response(500 if code else 200)
        if code:
            self.send_header("X-ClickHouse-Exception-Code", code)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
