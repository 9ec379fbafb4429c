"""The comparison of two large profiles."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import folded
import pprof
from bench import Bench, Skipped
from table import Row, Target, beside
from timing import Cost, expect, in_turn, run

SLOWER = "shop.checksum"
INFERNO_FOLDER = Path(__file__).resolve().parent.parent / ".deps/inferno/bin"


def compare(bench: Bench, workspace: Path, base: str | Path, new: str | Path) -> Cost:
    cost, compared = bench.json(workspace, "compare", base, new)
    regressions = [finding["subject"] for finding in compared["findings"] if finding["change"] == "regression"]
    expect(f"{SLOWER} is among the regressions {regressions}", SLOWER in regressions, True)
    return cost


def folded_pair(bench: Bench, size: int) -> tuple[Path, Path]:
    pair = bench.data(
        f"folded-{size}", lambda to: folded.write_pair(to / "base.folded", to / "new.folded", size, SLOWER)
    )
    return pair / "base.folded", pair / "new.folded"


def pprof_pair(bench: Bench, stacks: int) -> tuple[Path, Path]:
    pair = bench.data(
        f"pprof-{stacks}", lambda to: pprof.write_pair(to / "base.pb.gz", to / "new.pb.gz", stacks, SLOWER)
    )
    return pair / "base.pb.gz", pair / "new.pb.gz"


def growth(bench: Bench, workload: str, pair: Callable[[Bench, int], tuple[Path, Path]], size: int) -> Row:
    def at(size: int) -> Cost:
        base, new = pair(bench, size)
        return bench.measure(lambda workspace: compare(bench, workspace, base, new))

    return beside(workload, at(10 * size), "a tenth of the size", at(size), Target(12))


def folded_growth(bench: Bench) -> Row:
    size = bench.scaled(100_000_000)
    return growth(bench, f"Compare two folded profiles of {size / 1e5:,g} MB", folded_pair, size)


def pprof_growth(bench: Bench) -> Row:
    stacks = bench.scaled(200_000)
    return growth(bench, f"Compare two pprof profiles of {10 * stacks:,} distinct stacks", pprof_pair, stacks)


def beside_inferno(bench: Bench, action: str, ours: Callable[[Path, Path, Path], Cost]) -> Row:
    inferno = shutil.which("inferno-diff-folded", path=os.pathsep.join([*os.get_exec_path(), str(INFERNO_FOLDER)]))
    if bench.has_peers and not inferno:
        raise Skipped("`cargo install inferno`")
    size = bench.scaled(100_000_000)
    base, new = folded_pair(bench, size)
    return beside(
        f"{action} two folded profiles of {size / 1e6:,g} MB",
        bench.measure(lambda workspace: ours(workspace, base, new)),
        "`inferno-diff-folded`",
        bench.measure_peer(lambda scratch: run([str(inferno), base, new], scratch / "diff.folded").cost),
        Target(2),
    )


def folded_files(bench: Bench) -> Row:
    return beside_inferno(bench, "Compare", lambda workspace, base, new: compare(bench, workspace, base, new))


def folded_stored(bench: Bench) -> Row:
    def ours(workspace: Path, base: Path, new: Path) -> Cost:
        importing, stored = bench.json(workspace, "import", base, new)
        ids = {Path(own["source"]).name: own["run_id"] for own in stored["imported"]}
        expect("the imported files", sorted(ids), [base.name, new.name])
        return in_turn([importing, compare(bench, workspace, ids[base.name], ids[new.name])])

    return beside_inferno(bench, "Import into the store, and then compare,", ours)


def pprof_files(bench: Bench) -> Row:
    if bench.has_peers and not shutil.which("go"):
        raise Skipped("install Go, whose pprof is the peer")
    stacks = bench.scaled(200_000)
    base, new = pprof_pair(bench, stacks)
    return beside(
        f"Compare two pprof profiles of {stacks:,} distinct stacks",
        bench.measure(lambda workspace: compare(bench, workspace, base, new)),
        "`go tool pprof -diff_base -top`",
        bench.measure_peer(
            lambda _: run(["go", "tool", "pprof", "-symbolize=none", "-top", "-diff_base", base, new]).cost
        ),
        Target(1 / 3),
    )
