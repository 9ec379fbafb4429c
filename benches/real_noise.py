"""Scores `scan` and the gate on real histories with planted changes, beside Otava's defaults.

usage: real_noise.py DRIFTBOOK SHARED
"""

import argparse
import importlib.machinery
import importlib.util
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from types import ModuleType

from otava.analysis import compute_change_points

Run = dict[str, float]
Regression = tuple[str, int, bool]

COLUMNS = [
    "scan +5%",
    "scan +10%",
    "scan +25%",
    "shuffled",
    "suite",
    "gate false",
    "gate +10%",
    "gate +25%",
    "twice false",
    "twice +10%",
    "twice +25%",
]


def load_scorer(path: Path) -> ModuleType:
    loader = importlib.machinery.SourceFileLoader("scorer", str(path))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec is not None
    scorer = importlib.util.module_from_spec(spec)
    loader.exec_module(scorer)
    return scorer


def scan_with_otava(_binary: str, runs: list[Run]) -> list[Regression]:
    """A rise counts as recovered, as Driftbook's does, once a later level has gone three quarters of the way back."""
    regressions: list[Regression] = []
    for name in {name for run in runs for name in run}:
        places = [place for place, run in enumerate(runs) if name in run]
        points, _ = compute_change_points([runs[place][name] for place in places])
        for index, point in enumerate(points):
            before, after = point.stats.mean_1, point.stats.mean_2
            if after > before:
                recovered = any(later.stats.mean_2 < before + (after - before) / 4 for later in points[index + 1 :])
                regressions.append((name, places[point.index], recovered))
    return regressions


def row(name: str, scorer: ModuleType, driftbook: str, tables: list[Path], has_gate: bool) -> str:
    means: dict[str, list[float]] = defaultdict(list)
    for table in tables:
        runs, rng = scorer.read(table), random.Random(table.stem)
        tally: dict[str, list[float]] = defaultdict(list)
        scorer.score_scans(driftbook, runs, rng, tally)
        if has_gate:
            scorer.score_gate(driftbook, runs, rng, tally)
        for column, values in tally.items():
            means[column].append(fmean(values))
    cells = (f"{fmean(means[column]):.1f}" if means[column] else "" for column in COLUMNS)
    return f"| {name} | {' | '.join(cells)} |"


def main(driftbook: str, shared: Path) -> None:
    tables = sorted((shared / "corpus/real-noise").glob("*.csv"))
    if not tables:
        print(f"Skipped the accuracy on real noise, because there is no {shared / 'corpus/real-noise'}")
        return
    scorer = load_scorer(shared / "tools/score-real-noise")
    print(f"| | {' | '.join(COLUMNS)} |\n| --- |{' --: |' * len(COLUMNS)}")
    print(row("Driftbook", scorer, driftbook, tables, has_gate=True), flush=True)
    vars(scorer)["scan"] = scan_with_otava
    print(row("Otava", scorer, driftbook, tables, has_gate=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("driftbook")
    parser.add_argument("shared", type=Path)
    given = parser.parse_args()
    main(given.driftbook, given.shared)
