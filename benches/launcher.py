"""Runs a command, and writes its seconds and peak megabytes to a file.

usage: launcher.py FILE COMMAND…

On Linux a child's peak starts at its parent's. So the parent is this bare process, of under 10 MB,
and not the one that generates the data.
"""

import os
import sys
import time


def main(figures: str, command: list[str]) -> int:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - started
    with open(figures, "w") as file:
        print(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
