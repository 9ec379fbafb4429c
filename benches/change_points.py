"""Scores `scan` on benchmark histories beside Otava's defaults, and times both.

usage: change_points.py DRIFTBOOK SHARED [--scale S]
"""

import argparse
import csv
import gzip
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from histories import histories
from otava.analysis import compute_change_points

MARGIN = 2
TIMED_FOR_OTAVA = 64

Series = dict[str, Sequence[float | None]]


class Found(NamedTuple):
    steps: dict[str, list[int]]
    alarmed: set[str]
    seconds: float


def by_driftbook(driftbook: str, series: Series, unit: str = "") -> Found:
    """Only the scan is timed, with reading the store and saving the findings. With a unit of time, it models the machines."""
    with tempfile.TemporaryDirectory() as workspace:
        with open(table := Path(workspace) / "history.csv", "w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["time", "commit", *(name + unit for name in series)])
            for run in range(max(map(len, series.values()))):
                values = (own[run] if run < len(own) else None for own in series.values())
                writer.writerow([1_600_000_000 + 3600 * run, run, *values])
        subprocess.run([driftbook, "-w", workspace, "import", table], check=True, stdout=subprocess.DEVNULL)
        started = time.perf_counter()
        out = subprocess.run([driftbook, "-w", workspace, "scan", "--format", "json"], check=True, capture_output=True)
        found = Found(defaultdict(list), set(), time.perf_counter() - started)
    for finding in json.loads(out.stdout)["findings"]:
        if finding["change"] != "inconclusive":
            found.alarmed.add(finding["subject"])
            if finding["kind"] == "step":
                found.steps[finding["subject"]].append(int(finding["at"]["commit"]))
    return found


def by_otava(series: Series) -> Found:
    started, steps = time.perf_counter(), defaultdict(list)
    for name, values in series.items():
        runs = [run for run, value in enumerate(values) if value is not None]
        points, _ = compute_change_points([values[run] for run in runs])
        steps[name] = [runs[point.index] for point in points]
    return Found(steps, {name for name, own in steps.items() if own}, time.perf_counter() - started)


def on_simulation(found: Found, truth: dict[str, list[int]]) -> str:
    right = sum(
        any(abs(step - own) <= MARGIN for own in found.steps[name]) for name, steps in truth.items() for step in steps
    )
    f1 = 2 * right / sum(len(steps) + len(found.steps[name]) for name, steps in truth.items())
    quiet = {name for name, steps in truth.items() if not steps}
    return f"F1 {f1:.3f}, alarms on {len(quiet & found.alarmed)} of {len(quiet)} quiet"


def labelled(folder: Path) -> Series:
    series: dict[str, list[float | None]] = defaultdict(list)
    with gzip.open(folder / "series.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            series[row["series"]].append(float(row["value"]) if row["value"] else None)
    return dict(series)


def on_labels(found: Found, shared: Path, folder: Path) -> str:
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("series,position\n")
        file.writelines(f"{name},{step}\n" for name, steps in found.steps.items() for step in steps)
        file.flush()
        scored = subprocess.check_output([shared / "tools/score-change-points", folder / "labels.csv", file.name])
    return "F1 " + scored.decode().split()[1].removeprefix("f1=")


def main(driftbook: str, shared: Path, scale: float) -> None:
    print("| Histories | Driftbook | Otava |\n| --- | --- | --- |")
    simulated = {f"b{index}": own for index, own in enumerate(histories(2026, 600, 300))}
    series: Series = {name: own.values for name, own in simulated.items()}
    truth = {name: own.steps for name, own in simulated.items()}
    scores = [on_simulation(found, truth) for found in (by_driftbook(driftbook, series), by_otava(series))]
    print(f"| 600 simulated, of 300 runs | {' | '.join(scores)} |", flush=True)
    for name in ("talos", "tcpd"):
        if not (folder := shared / "corpus/change-points" / name).is_dir():
            print(f"| {name} | skipped: there is no {folder} | |")
            continue
        series = labelled(folder)
        scores = [on_labels(found, shared, folder) for found in (by_driftbook(driftbook, series), by_otava(series))]
        print(f"| {name} | {' | '.join(scores)} |", flush=True)

    count = max(round(5000 * scale), 1)
    series = {f"b{index}": own.values for index, own in enumerate(histories(1, count, 1000))}
    sample = dict(list(series.items())[:TIMED_FOR_OTAVA])
    own, peer = by_driftbook(driftbook, series, " (ms)").seconds / count, by_otava(sample).seconds / len(sample)
    print(f"| {count:,} of 1,000 runs, time for each | {own * 1e3:.2f} ms: {peer / own:.0f} times faster | {peer * 1e3:.0f} ms |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("driftbook")
    parser.add_argument("shared", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of timed histories")
    given = parser.parse_args()
    main(given.driftbook, given.shared, given.scale)
