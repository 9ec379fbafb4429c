"""A simulated CI history in a store: at scale 1, 10,000 tests on 50 jobs that run daily for 40 days."""

import json
import os
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any

from bench import Bench
from timing import expect

DAYS, FIRST_BROKEN_DAY = 40, 35


def start_of(day: int) -> int:
    return 1_777_593_600 + 86_400 * day


def copy_workspace(workspace: Path, to: Path) -> None:
    """The copy is flushed, or the product's first sync would be charged with writing all of it."""
    shutil.copytree(workspace, to, dirs_exist_ok=True)
    for path in filter(Path.is_file, to.rglob("*")):
        with open(path, "rb") as file:
            os.fsync(file.fileno())


class LargeStore:
    """A smaller scale has fewer tests, and a larger one more jobs. More days would lie outside a scan's windows."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.tests, self.jobs = 100 * min(bench.scaled(100), 100), max(bench.scaled(50), 50)
        self.results = self.tests * self.jobs * DAYS
        self.size = f"{self.tests}x{self.jobs}"
        self.names = [f"[sig-{test % 20}] behaviour number {test}" for test in range(self.tests)]
        self.passes = [f'<testcase name="{name}"/>' for name in self.names]
        self.broken = list(range(7, self.tests, self.tests // 10))
        self.event_title = f"{len(self.broken)} tests began to fail"

    def write_run(self, folder: Path, job: int, day: int) -> None:
        """A tenth of the tests are flaky, and are tried again when they fail. Ten others break for good."""
        rng, cases = random.Random(1000 * day + job), list(self.passes)
        flaky = rng.sample(range(0, self.tests, 10), self.tests // 100)
        for test in flaky + (self.broken if day >= FIRST_BROKEN_DAY else []):
            failure = cases[test].replace("/>", '><failure message="timed out"/></testcase>')
            cases[test] = failure + (cases[test] if test % 10 == 0 and rng.random() < 0.5 else "")
        folder.mkdir(parents=True)
        started = {"timestamp": start_of(day) + 60 * job, "repo-commit": f"{day:040}"}
        (folder / "started.json").write_text(json.dumps(started))
        (folder / "finished.json").write_text('{"result": "FAILURE"}')
        (folder / "junit.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")

    def import_days(self, workspace: Path, days: range) -> None:
        for day in days:
            with tempfile.TemporaryDirectory() as folder:
                for job in range(self.jobs):
                    self.write_run(Path(folder) / f"job{job}" / str(day), job, day)
                self.bench.driftbook(workspace, "import", folder)

    def check_days(self, workspace: Path, days: int) -> None:
        _, counts = self.bench.json(workspace, "sql", "SELECT count(*) AS runs FROM runs")
        expect("the stored runs", counts, [{"runs": days * self.jobs}])

    def check_findings(self, findings: list[dict[str, Any]]) -> None:
        """Chance may add a flaky test, but none that always passes."""
        steady = {name for test, name in enumerate(self.names) if test % 10 != 0}
        found = {finding["subject"] for finding in findings if finding["change"] == "regression"}
        expect("the regressions", sorted(found & steady), sorted(self.names[test] for test in self.broken))

    def unscanned(self) -> Path:
        """Only to be copied. Opening it here migrates a kept store before anything is timed."""
        workspace = self.bench.data(f"store-{self.size}", lambda folder: self.import_days(folder, range(DAYS)))
        self.check_days(workspace, DAYS)
        return workspace

    def scan_into(self, workspace: Path) -> None:
        """This is never kept, since what a scan leaves depends on the build."""
        copy_workspace(self.unscanned(), workspace)
        self.check_findings(self.bench.json(workspace, "scan")[1]["findings"])
