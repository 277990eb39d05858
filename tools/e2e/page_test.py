#!/usr/bin/python3 -I
"""Runs the commands of a page of the manual, in order. Usage: page_test.py PAGE

Each line of a `sh` block is a command, as is each `$ ` line of a `console` block, where its output
follows it. `…` stands for any lines or, within a line, for any characters. A command exits with 0,
unless it ends in a comment such as `# exits 1`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def commands(page):
    for language, block in re.findall(r"^ *```(sh|console)\n(.*?)^ *```$", page, re.M | re.S):
        if language == "sh":
            yield from ((line, ["…"]) for line in block.splitlines() if line)
        else:
            before, *parts = re.split(r"^\$ ", block, flags=re.M)
            assert not before, f"output with no command: {before}"
            yield from ((line, shown) for line, *shown in map(str.splitlines, parts))


def pattern(line):
    return r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"


checkout = Path(os.environ["TEST_TMPDIR"])
for path in ("tools/lockstep", "models", "examples"):
    (checkout / Path(path).name).symlink_to(Path(path).absolute())

steps = list(commands(Path(sys.argv[1]).read_text("utf-8")))
steps = [step for step in steps if not step[0].startswith("tools/test")]  # it runs this test
assert steps, "the page has no commands"
for command, shown in steps:
    print("$", command, flush=True)
    run = subprocess.run(["bash", "-c", command], cwd=checkout, stdout=subprocess.PIPE, text=True)
    print(run.stdout, flush=True)
    exits = re.search(r"# exits (\d)$", command)
    assert run.returncode == (int(exits[1]) if exits else 0), f"it exited with {run.returncode}"
    assert re.fullmatch("".join(map(pattern, shown)), run.stdout), f"the page shows {shown}"
