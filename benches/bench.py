"""What each workload is given: the product, the sizes, and a place for its data."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from timing import Cost, Ran, run, typical

Result = TypeVar("Result")


class Skipped(Exception):
    """Says what to install."""


@dataclass(frozen=True)
class Bench:
    program: Path
    scale: float
    repeats: int
    has_peers: bool
    kept: Path
    home: Path

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def data(self, name: str, make: Callable[[Path], None]) -> Path:
        """A folder that `make` fills once. It gets its name when whole, so an interrupted one is never used."""
        folder, partial = self.kept / name, self.kept / f"{name}.partial"
        if not folder.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            make(partial)
            partial.rename(folder)
        return folder

    def environment(self) -> dict[str, str]:
        """Keeps the product from the settings, keyring and CI variables of whoever runs this."""
        passed = {name: os.environ[name] for name in ("PATH", "TMPDIR", "LD_LIBRARY_PATH") if name in os.environ}
        folders = {f"XDG_{kind}_HOME": str(self.home / kind.lower()) for kind in ("CONFIG", "DATA", "CACHE", "STATE")}
        bus = f"unix:path={self.home / 'bus'}"
        return {**passed, **folders, "HOME": str(self.home), "LANG": "C.UTF-8", "DBUS_SESSION_BUS_ADDRESS": bus}

    def driftbook(self, workspace: Path, *arguments: str | Path, out: Path | None = None, **variables: str) -> Ran:
        return run([self.program, "-w", workspace, *arguments], out, self.environment() | variables)

    def json(self, workspace: Path, *arguments: str | Path) -> tuple[Cost, Any]:
        ran = self.driftbook(workspace, "--format", "json", *arguments)
        return ran.cost, json.loads(ran.output)

    def repeat(self, once: Callable[[Path], Result]) -> list[Result]:
        """Each repeat gets an empty folder."""
        results = []
        for _ in range(self.repeats):
            with tempfile.TemporaryDirectory() as scratch:
                results.append(once(Path(scratch)))
        return results

    def measure(self, once: Callable[[Path], Cost]) -> Cost:
        return typical(self.repeat(once))

    def measure_peer(self, once: Callable[[Path], Cost]) -> Cost | None:
        return self.measure(once) if self.has_peers else None

    def need_for_peer(self, *modules: str) -> None:
        if self.has_peers and (missing := [module for module in modules if not find_spec(module)]):
            raise Skipped(f"`pip install {' '.join(missing)}`")


def python_peer(*arguments: str | Path) -> Ran:
    return run([sys.executable, Path(__file__).with_name("peers.py"), *arguments])
