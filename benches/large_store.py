"""A simulated CI history in a store: 10,000 tests on 50 jobs that run daily."""

import json
import random
import subprocess
import tempfile
from pathlib import Path

TESTS, JOBS = 10_000, 50
PASSES = [f'<testcase name="[sig-{test % 20}] behaviour number {test}"/>' for test in range(TESTS)]


def write_run(folder: Path, job: int, day: int) -> None:
    """A tenth of the tests are flaky, and are tried again when they fail. Ten others break on day 35."""
    rng, cases = random.Random(1000 * day + job), list(PASSES)
    for test in rng.sample(range(0, TESTS, 10), TESTS // 100) + [7 + 1000 * n for n in range(10) if day >= 35]:
        failure = cases[test].replace("/>", '><failure message="timed out"/></testcase>')
        cases[test] = failure + (cases[test] if test % 10 == 0 and rng.random() < 0.5 else "")
    folder.mkdir(parents=True)
    started = {"timestamp": 1_777_593_600 + 86_400 * day + 60 * job, "repo-commit": f"{day:040}"}
    (folder / "started.json").write_text(json.dumps(started))
    (folder / "finished.json").write_text('{"result": "FAILURE"}')
    (folder / "junit.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")


def import_days(driftbook: str, workspace: str, days: range) -> None:
    for day in days:
        with tempfile.TemporaryDirectory() as folder:
            for job in range(JOBS):
                write_run(Path(folder) / f"job{job}" / str(day), job, day)
            subprocess.run([driftbook, "-w", workspace, "import", folder], check=True, capture_output=True)
