"""A pull of one new run into a long history."""

import random
import shutil
from pathlib import Path

from bench import Bench
from table import Row, Target, beside
from timing import Cost, expect

BENCHMARKS, RUNS_AN_IMPORT = 50, 30


def write_run(folder: Path, number: int) -> Path:
    rng = random.Random(number)
    run = folder / f"{rng.getrandbits(160):040x}"
    run.mkdir(parents=True)
    lines = (f"BenchmarkCase{case} 100 {rng.gauss(1000, 10):.1f} ns/op\n" for case in range(BENCHMARKS))
    (run / "bench.txt").write_text("".join(lines))
    return run


def pull(bench: Bench) -> Row:
    imports = bench.scaled(100)
    runs = imports * RUNS_AN_IMPORT

    def make(folder: Path) -> None:
        for batch in range(imports):
            for number in range(RUNS_AN_IMPORT):
                write_run(folder / f"results/{batch}", batch * RUNS_AN_IMPORT + number)
            bench.driftbook(folder / "ours", "import", folder / f"results/{batch}", "--branch", "main")
        shutil.copytree(folder / "ours", folder / "theirs")
        bench.driftbook(folder / "theirs", "import", write_run(folder / "new", runs), "--branch", "main")
        bench.driftbook(folder / "theirs", "history", "push", folder / "remote")

    data = bench.data(f"shared-{runs}", make)

    def add_one(scratch: Path, *command: str | Path) -> Cost:
        workspace = shutil.copytree(data / "ours", scratch / "ours")
        cost = bench.driftbook(workspace, *command).cost
        _, counts = bench.json(workspace, "sql", "SELECT count(*) AS runs FROM runs")
        expect("the stored runs", counts, [{"runs": runs + 1}])
        return cost

    return beside(
        f"Pull one new run into {runs:,}, from a folder",
        bench.measure(lambda scratch: add_one(scratch, "history", "pull", data / "remote")),
        "importing that run",
        bench.measure_peer(lambda scratch: add_one(scratch, "import", data / "new", "--branch", "main")),
        Target(1.5),
    )
