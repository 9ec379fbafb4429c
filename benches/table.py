"""A row of the table, and its verdict."""

from typing import NamedTuple

from timing import Cost

HEADING = "| Workload | Driftbook | Peer | Peer's | Ratio of times | Target | Met |\n| --- | --- | --- | --- | --: | --- | --- |"


class Row(NamedTuple):
    workload: str
    ours: str
    peer: str = ""
    peers: str = ""
    ratio: str = ""
    target: str = ""
    met: str = ""


class Target(NamedTuple):
    """`ratio` is the most that our time over the peer's may be."""

    ratio: float | None
    megabytes: float | None = None

    def __str__(self) -> str:
        if self.ratio is None:
            return f"under {self.megabytes:g} MB"
        time = f"{1 / self.ratio:g} times faster" if self.ratio < 1 else f"at most {self.ratio:g} times"
        return f"{time}, under {self.megabytes:g} MB" if self.megabytes else time


def verdict(*parts: bool | None) -> str:
    """None is a part that cannot be judged without the peer."""
    return "**no**" if False in parts else "not judged" if None in parts else "yes"


def beside(workload: str, ours: Cost, peer_name: str, peer: Cost | None, target: Target) -> Row:
    fits = target.megabytes is None or ours.megabytes < target.megabytes
    if peer is None:
        return Row(workload, str(ours), peer_name, "not run", "", str(target), verdict(fits, None))
    ratio = ours.seconds / peer.seconds
    is_fast = target.ratio is None or ratio <= target.ratio
    return Row(workload, str(ours), peer_name, str(peer), f"{ratio:.3f}", str(target), verdict(fits, is_fast))


def line(row: Row) -> str:
    return f"| {' | '.join(row)} |"
