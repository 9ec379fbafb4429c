"""Scores `scan` on a simulated CI history with planted regressions, beside Sippy's plain rule.

usage: ci_history.py DRIFTBOOK
"""

import json
import random
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from scipy.stats import hypergeom

TESTS, JOBS, DAYS, RECENT_DAYS, PLANTED = 3000, 50, 37, 7, 100
PLATFORMS = ["aws", "gcp", "azure", "metal", "vsphere"]
ARCHES = ["amd64", "arm64"]

Variant = dict[str, str]


class Planted(NamedTuple):
    rise: float
    first_day: int
    where: Variant


def variant(job: int) -> Variant:
    return {"Platform": PLATFORMS[job % 5], "Arch": ARCHES[job // 5 % 2]}


def is_within(where: Variant, job: int) -> bool:
    return where.items() <= variant(job).items()


def plant(rng: random.Random) -> Planted:
    """Each has at least 30 runs since. Half are everywhere."""
    where = rng.choice([{}, {}, {}, *({"Platform": rng.choice(PLATFORMS)} for _ in range(2)), {"Arch": "arm64"}])
    return Planted(rng.uniform(0.15, 0.5), rng.randint(20, DAYS - 3), where)


def write_run(folder: Path, job: int, day: int, failed: list[bool]) -> None:
    folder.mkdir(parents=True)
    started = {"timestamp": 1_777_593_600 + 86_400 * day + 60 * job, "repo-commit": f"{day:040}"}
    (folder / "started.json").write_text(json.dumps(started))
    (folder / "finished.json").write_text('{"result": "FAILURE"}')
    cases = (f'<testcase name="t{test}">{"<failure/>" if fails else ""}</testcase>' for test, fails in enumerate(failed))
    (folder / "junit.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")


def sippy(failures: int, runs: int, base_failures: int, base_runs: int) -> bool:
    fall = Fraction(failures, runs) - Fraction(base_failures, base_runs)
    if failures < 3 or fall <= Fraction(5, 100):
        return False
    return bool(hypergeom.sf(failures - 1, runs + base_runs, failures + base_failures, runs) < 0.05)


def report(method: str, findings: list[tuple[int, Variant]], planted: dict[int, Planted], is_placed: set[int]) -> None:
    found = {test for test, _ in findings} & planted.keys()
    false = sum(test not in planted for test, _ in findings)
    print(
        f"| {method} | {len(found)} of {len(planted)} | {len(is_placed & found)} of {len(found)} "
        f"| {false} of {len(findings)} |"
    )


def main(driftbook: str) -> None:
    rng = random.Random(2026)
    usual = [rng.uniform(0.03, 0.3) if test % 10 == 0 else 0.002 for test in range(TESTS)]
    planted = {test: plant(rng) for test in rng.sample(range(TESTS), PLANTED)}
    # By Sippy's rule each set of variants is judged alone. Here are its failures in the base, and recently.
    failures = [[[0, 0] for _ in range(TESTS)] for _ in range(10)]
    with tempfile.TemporaryDirectory() as workspace:
        for job in range(JOBS):
            with tempfile.TemporaryDirectory() as folder:
                for day in range(DAYS):
                    rates = list(usual)
                    for test, (rise, first_day, where) in planted.items():
                        rates[test] += rise if day >= first_day and is_within(where, job) else 0
                    failed = [rng.random() < rate for rate in rates]
                    write_run(Path(folder) / f"job{job}" / str(day), job, day, failed)
                    for counts, fails in zip(failures[job % 10], failed):
                        counts[day >= DAYS - RECENT_DAYS] += fails
                tags = [f"--tag={key}={value}" for key, value in variant(job).items()]
                subprocess.run([driftbook, "-w", workspace, "import", folder, *tags], check=True, capture_output=True)
        out = subprocess.run([driftbook, "-w", workspace, "scan", "--format", "json"], check=True, capture_output=True)

    print("| Method | Planted regressions found | At exactly their variant | False findings |\n| --- | --: | --: | --: |")
    own = [(int(finding["subject"][1:]), finding["tags"]) for finding in json.loads(out.stdout)["findings"]]
    report("Driftbook", own, planted, {test for test, where in own if test in planted and planted[test].where == where})
    runs, base_runs = RECENT_DAYS * JOBS // 10, (DAYS - RECENT_DAYS) * JOBS // 10
    flagged = [
        (test, cell)
        for cell, counts in enumerate(failures)
        for test, (old, new) in enumerate(counts)
        if sippy(new, runs, old, base_runs)
    ]
    exact = {
        test
        for test, (_, _, where) in planted.items()
        if all(((test, cell) in flagged) == is_within(where, cell) for cell in range(10))
    }
    report("Sippy's rule", [(test, variant(cell)) for test, cell in flagged], planted, exact)


if __name__ == "__main__":
    main(sys.argv[1])
