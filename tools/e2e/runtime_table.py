"""Prints the runtimes' table of docs/results.md. Usage: runtime_table.py REPORT.json..."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

FAILED = ("fail", "crash", "timeout", "waived")
INVALID = "invalid models"


def failures(counts: Counter[str]) -> int:
    return sum(counts[status] for status in FAILED)


def main(files: list[str]) -> None:
    targets: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for file in files:
        for result in json.loads(Path(file).read_text())["results"]:
            case = result["case"]
            mode = INVALID if "invalid=" in case else " ".join(case.split()[:2])
            if " form=" in case:
                mode = "lowered " + mode
            targets[result["target"]][mode][result["status"]] += 1
    print("| Target | Modes | Passed | Failed | Invalid models that crash it |")
    print("|---|---|---|---|---|")
    for target, modes in targets.items():
        crashes = failures(modes.pop(INVALID, Counter()))
        supported = sum(counts["unsupported"] < counts.total() for counts in modes.values())
        passed = sum(counts["pass"] for counts in modes.values())
        failed = sum(map(failures, modes.values()))
        print(f"| `{target}` | {supported} | {passed:,} | {failed:,} | {crashes} |")


if __name__ == "__main__":
    main(sys.argv[1:])
