"""The real window, on a display of its own, driven through WebKitWebDriver."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from bench import Bench, Skipped
from timing import Failed

PATIENCE_SECONDS = 300
PACKAGES = {"Xvfb": "xvfb", "WebKitWebDriver": "webkit2gtk-driver"}
PRESS = """
    const button = [...document.querySelectorAll('button:enabled')].findLast((own) => own.textContent.trim().startsWith(arguments[0]));
    button?.click();
    return Boolean(button);
"""


class Memory(NamedTuple):
    """Resident megabytes. A page that processes share counts in each."""

    total: float
    web: float


def eventually(what: str, is_done: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise Failed(f"waited in vain for {what}")
        time.sleep(0.01)


def descendants(pid: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            children.setdefault(int(stat.read_text().rpartition(")")[2].split()[1]), []).append(int(stat.parent.name))
    found = list(children.get(pid, []))
    for own in found:
        found.extend(children.get(own, []))
    return found


def memory(pids: list[int]) -> Memory:
    total = web = 0.0
    for pid in pids:
        with suppress(OSError):
            megabytes = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
            total += megabytes
            web += megabytes if Path(f"/proc/{pid}/comm").read_text().startswith("WebKitWebProc") else 0
    return Memory(total, web)


class Window:
    def __init__(self, port: int, driver: int, program: Path, workspace: Path) -> None:
        self.port, self.driver, self.launched_at = port, driver, time.perf_counter()
        options = {"binary": str(program), "args": ["--workspace", str(workspace)]}
        wanted = {"webkitgtk:browserOptions": options, "timeouts": {"script": 1000 * PATIENCE_SECONDS}}
        self.session = "/session/" + self.post("/session", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def post(self, path: str, body: object) -> Any:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS + 10)
        try:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            reply = connection.getresponse()
            value = json.load(reply)["value"]
        except OSError as error:
            raise Failed(f"WebDriver did not answer {path}: {error}") from error
        finally:
            connection.close()
        if reply.status != 200:
            raise Failed(f"WebDriver answered {path} with {value}")
        return value

    def script(self, script: str, *arguments: object) -> Any:
        """A promise is waited for."""
        return self.post(f"{self.session}/execute/sync", {"script": script, "args": arguments})

    def shows(self, text: str) -> None:
        eventually(text, lambda: self.script("return document.body?.textContent.includes(arguments[0])", text))

    def press(self, words: str) -> None:
        eventually(f"the button {words}", lambda: self.script(PRESS, words))

    def processes(self) -> list[int]:
        return descendants(self.driver)


def need_window(bench: Bench) -> Path:
    if missing := [package for program, package in PACKAGES.items() if not shutil.which(program)]:
        raise Skipped(f"on Debian, `apt install {' '.join(missing)}`")
    if not (program := bench.program.with_name("driftbook-desktop")).is_file():
        raise Skipped("build `driftbook-desktop` beside `driftbook`")
    return program


@contextmanager
def started(command: list[str], environment: dict[str, str], out: int) -> Iterator["subprocess.Popen[bytes]"]:
    """It gets a process group, so that what it starts ends with it."""
    with subprocess.Popen(
        command, env=environment, stdout=out, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def open_window(bench: Bench, workspace: Path) -> Iterator[Window]:
    program, environment = need_window(bench), bench.environment()
    with started(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x860x24", "-nolisten", "tcp"], environment, subprocess.PIPE
    ) as x:
        if not (display := x.stdout and x.stdout.readline().decode().strip()):
            raise Failed("Xvfb did not start")
        environment |= {"DISPLAY": f":{display}", "TAURI_WEBVIEW_AUTOMATION": "true", "NO_AT_BRIDGE": "1"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with started(["WebKitWebDriver", f"--port={port}"], environment, subprocess.DEVNULL) as driver:
            eventually("WebKitWebDriver", lambda: is_listening(port))
            yield Window(port, driver.pid, program, workspace)
