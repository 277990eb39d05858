"""Prints the runtimes' table of docs/results.md. Usage: runtime_table.py REPORT.json..."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

COLUMNS = [
    ("pass", "refused", "accepted"),
    ("fail", "crash", "timeout", "waived"),
    ("unsupported",),
]


def cell(counts: Counter[str]) -> str:
    if counts["unsupported"] == counts.total():
        return "–"
    return " / ".join(str(sum(counts[status] for status in column)) for column in COLUMNS)


def main(files: list[str]) -> None:
    rows: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    targets = []
    for file in files:
        for result in json.loads(Path(file).read_text())["results"]:
            case, target = result["case"], result["target"]
            mode = "invalid models" if "invalid=" in case else " ".join(case.split()[:2])
            rows[mode][target][result["status"]] += 1
            if target not in targets:
                targets.append(target)
    print("| Mode |", " | ".join(f"`{target}`" for target in targets), "|")
    print("|---" * (len(targets) + 1) + "|")
    for mode in sorted(rows, key=lambda mode: (mode.startswith("invalid"), mode)):
        print(f"| {mode} |", " | ".join(cell(rows[mode][target]) for target in targets), "|")


if __name__ == "__main__":
    main(sys.argv[1:])
