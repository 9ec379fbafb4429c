"""Counts right and wrong verdicts on pairs of profiles whose truth is known.

usage: profile_pairs.py DRIFTBOOK FOLDER
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

POOLED = 5


def blamed(command: list[str]) -> dict[str, set[str]]:
    """The functions that each method calls regressions."""
    plain = json.loads(subprocess.check_output([*command, "--report", "zstack"]))
    findings = json.loads(subprocess.check_output([*command, "--format", "json"]))["findings"]
    items = plain["changedFunctions"] + plain["newHotspots"]
    return {
        "Plain thresholds": {item["funcName"] for item in items if item["direction"] == "increased"},
        "Findings": {finding["subject"] for finding in findings if finding["change"] == "regression"},
    }


def main(driftbook: str, folder: Path) -> None:
    with open(folder / "truth.tsv") as file:
        pairs = list(csv.DictReader(file, delimiter="\t"))
    unchanged = sorted({pair["base_file"] for pair in pairs})
    totals = Counter(pair["truth"] if pair["function"] != "*" else "faster" for pair in pairs)
    print(
        f"| Method | Runs in the base | False alarms of {totals['none']} | Named of {totals['regression']} "
        f"| Blamed when the rest got faster, of {totals['faster']} |\n| --- | --: | --: | --: | --: |"
    )
    for runs in (1, POOLED):
        counts: Counter[tuple[str, str]] = Counter()
        for pair in pairs:
            at = unchanged.index(pair["base_file"])
            base = [name for name in unchanged[at:] + unchanged[:at] if name != pair["new_file"]][:runs]
            with tempfile.TemporaryDirectory() as workspace, tempfile.TemporaryDirectory() as side:
                for name in base:
                    shutil.copy(folder / name, side)
                methods = blamed([driftbook, "-w", workspace, "compare", side, str(folder / pair["new_file"])])
            truth = pair["truth"] if pair["function"] != "*" else "faster"
            for method, names in methods.items():
                counts[method, truth] += pair["function"] in names if truth == "regression" else bool(names)
        for method in ("Plain thresholds", "Findings"):
            figures = " | ".join(str(counts[method, truth]) for truth in ("none", "regression", "faster"))
            print(f"| {method} | {runs} | {figures} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
