"""The window on a large store, and on a large result."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from bench import Bench
from exporting import numbered_query
from large_store import LargeStore
from table import Row, Target, beside, verdict
from timing import Cost, expect
from window import Memory, Window, eventually, memory, need_window, open_window

LONGEST_FRAME_MS = 100
FLAT_MEMORY = 1.25
FEW_ROWS = 100
FRAMES = Path(__file__).with_name("frames.js").read_text() + "return timeFrames(...arguments)"
CAN_RUN = "return [...document.querySelectorAll('button:enabled')].some((own) => own.textContent === 'Run')"


class Step(NamedTuple):
    seconds: float
    longest_frame_ms: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s (longest frame {self.longest_frame_ms:.0f} ms)"


class Browsing(NamedTuple):
    first: Step
    end: Step
    peak: Memory

    def __str__(self) -> str:
        return f"first rows {self.first}, end {self.end}, {self.peak.total:.0f} MB (web process {self.peak.web:.0f} MB)"


def since_launch(window: Window) -> Cost:
    return Cost(time.perf_counter() - window.launched_at, memory(window.processes()).total)


def start(bench: Bench) -> Row:
    need_window(bench)
    store = LargeStore(bench)
    with tempfile.TemporaryDirectory() as large, tempfile.TemporaryDirectory() as empty:

        def on_large(_: Path) -> Cost:
            with open_window(bench, Path(large)) as window:
                window.shows(store.event_title)
                return since_launch(window)

        def on_empty(_: Path) -> Cost:
            with open_window(bench, Path(empty)) as window:
                window.shows("No findings yet")
                return since_launch(window)

        store.scan_into(Path(large))
        # The first start makes the empty store, and the caches of fonts and shaders, which neither side should pay for.
        on_empty(Path(empty))
        return beside(
            "Start of the window to a usable inbox, on the large store",
            bench.measure(on_large),
            "the same on an empty store",
            bench.measure_peer(on_empty),
            Target(1.3),
        )


def highest(samples: list[Memory]) -> Memory:
    return Memory(*map(max, zip(*samples)))


def typical_step(steps: list[Step]) -> Step:
    """The median time, and the worst frame of all."""
    return Step(statistics.median(step.seconds for step in steps), max(step.longest_frame_ms for step in steps))


def browse(bench: Bench, rows: int) -> Browsing:
    def once(workspace: Path) -> Browsing:
        bench.driftbook(workspace, "sql", numbered_query(rows), "--save-as", "numbered")
        with open_window(bench, workspace) as window, ThreadPoolExecutor(1) as pool:
            window.shows("No findings yet")
            window.press("Queries")
            window.press("numbered")
            window.shows(f"range({rows})")
            eventually("the button Run", lambda: window.script(CAN_RUN))
            pids, samples, steps = window.processes(), [], []
            for action, row in (("run", 0), ("scroll", rows - 1)):
                watching = pool.submit(window.script, FRAMES, action, row)
                while wait([watching], timeout=0.05).not_done:
                    samples.append(memory(pids))
                steps.append(Step(*watching.result()))
            expect(
                "the grid's rows",
                window.script("return document.querySelector('.grid table').getAttribute('aria-rowcount')"),
                str(rows + 1),
            )
            return Browsing(steps[0], steps[1], highest([*samples, memory(pids)]))

    repeats = bench.repeat(once)
    first, end = typical_step([own.first for own in repeats]), typical_step([own.end for own in repeats])
    return Browsing(first, end, highest([own.peak for own in repeats]))


def many_rows(bench: Bench) -> Row:
    need_window(bench)
    rows = max(bench.scaled(10_000_000), FEW_ROWS)
    ours, peer = browse(bench, rows), browse(bench, FEW_ROWS) if bench.has_peers else None
    is_smooth = max(ours.first.longest_frame_ms, ours.end.longest_frame_ms) <= LONGEST_FRAME_MS
    return Row(
        f"First rows of a result of {rows:,}, and a jump to its end",
        str(ours),
        f"a result of {FEW_ROWS} rows",
        str(peer) if peer else "not run",
        "",
        f"no frame over {LONGEST_FRAME_MS} ms, at most {FLAT_MEMORY:g} times the memory",
        verdict(is_smooth, ours.peak.total <= FLAT_MEMORY * peer.peak.total if peer else None),
    )
