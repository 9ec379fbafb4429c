"""The time and peak memory of whole processes."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

LAUNCHER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher.py"))]


class Failed(Exception):
    """A program failed or gave a wrong result, so its time means nothing."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class Ran(NamedTuple):
    cost: Cost
    output: str


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise Failed(f"{what}: expected {expected!r}, found {found!r}")


def run(command: Sequence[str | Path], out: Path | None = None, environment: dict[str, str] | None = None) -> Ran:
    """Standard output goes to `out` if that is given, and is otherwise returned."""
    with tempfile.TemporaryDirectory() as folder:
        figures, output = Path(folder) / "figures", out or Path(folder) / "output"
        with open(output, "wb") as file:
            ended = subprocess.run(
                [*LAUNCHER, figures, *command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.PIPE,
                env=environment,
                check=False,
            )
        if ended.returncode != 0:
            said = ended.stderr.decode(errors="replace")[-2000:]
            raise Failed(f"{' '.join(map(str, command))} exited with {ended.returncode}\n{said}")
        return Ran(Cost(*map(float, figures.read_text().split())), "" if out else output.read_text())


def typical(repeats: Sequence[Cost]) -> Cost:
    """The median time, and the highest peak."""
    return Cost(statistics.median(cost.seconds for cost in repeats), max(cost.megabytes for cost in repeats))


def in_turn(steps: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.seconds for cost in steps), max(cost.megabytes for cost in steps))
