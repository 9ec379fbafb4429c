"""Times Driftbook beside its peers on seeded data, and prints a Markdown table.

A wrong result exits with 1. A missed target only shows in the table, since it depends on the machine.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import caching
import comparing
import exporting
import importing
import json_formats
import scanning
import series_store
import sharing
import showing
from bench import Bench, Skipped
from table import HEADING, Row, line
from timing import Failed

WORKLOADS: dict[str, Callable[[Bench], Row]] = {
    "junit": importing.junit,
    "data-js": importing.data_js,
    "json": json_formats.memory,
    "wide-table": importing.wide_table,
    "scan": scanning.full_scan,
    "scan-again": scanning.unchanged,
    "rescan": scanning.rescan,
    "series-again": series_store.unchanged,
    "series-rescan": series_store.after_a_run,
    "gate": series_store.gate,
    "names": series_store.list_of_names,
    "folded": comparing.folded_files,
    "folded-stored": comparing.folded_stored,
    "pprof": comparing.pprof_files,
    "folded-growth": comparing.folded_growth,
    "pprof-growth": comparing.pprof_growth,
    "remote": caching.beside_googles_client,
    "remote-plain": caching.beside_a_download,
    "pull": sharing.pull,
    "csv": exporting.csv,
    "findings": scanning.findings_list,
    "window-start": showing.start,
    "window-rows": showing.many_rows,
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driftbook", type=Path, help="the command line, with driftbook-desktop beside it")
    parser.add_argument("workloads", nargs="*", metavar="workload", help=f"{', '.join(WORKLOADS)}; by default all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies each size")
    parser.add_argument("--repeats", type=int, default=3, help="how many times each is run")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the generated data here, and use it again")
    parser.add_argument("--no-peers", action="store_true", help="measure only Driftbook")
    given = parser.parse_intermixed_args()
    if unknown := [name for name in given.workloads if name not in WORKLOADS]:
        parser.error(f"there is no workload {unknown[0]}: choose from {', '.join(WORKLOADS)}")
    if given.scale <= 0 or given.repeats < 1:
        parser.error("--scale and --repeats must be above 0")
    if not given.driftbook.is_file():
        parser.error(f"there is no {given.driftbook}")
    return given


def main() -> int:
    given, status = arguments(), 0
    print(HEADING, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        kept, home = (given.keep or Path(scratch) / "data").resolve(), Path(scratch) / "home"
        home.mkdir()
        bench = Bench(given.driftbook.resolve(), given.scale, given.repeats, not given.no_peers, kept, home)
        for name in given.workloads or WORKLOADS:
            try:
                row = WORKLOADS[name](bench)
            except Skipped as reason:
                row = Row(f"`{name}`", f"skipped: {reason}")
            except Failed as failure:
                print(f"{name}: {failure}", file=sys.stderr)
                row, status = Row(f"`{name}`", "failed"), 1
            print(line(row), flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
