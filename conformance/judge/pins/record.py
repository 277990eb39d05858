"""Records the outputs of real runtimes for the recipes in the .txt files beside this script.

To add a pin, append its recipe to a file. Then, with the packages of requirements.txt:

    python3 conformance/judge/pins/record.py ./lockstep
"""

import json
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
from tflite_micro.python.tflite_micro import runtime  # type: ignore

HERE = Path(__file__).parent
# The pins' file, the package that computes them, and LiteRT's resolver.
RUNTIMES = [
    ("litert.txt", "ai-edge-litert", "BUILTIN_REF"),
    ("xnnpack.txt", "ai-edge-litert", "BUILTIN"),
    ("neon.txt", "ai-edge-litert", "BUILTIN_WITHOUT_DEFAULT_DELEGATES"),
    ("micro.txt", "tflite-micro", ""),
]


def run_micro(folder: Path) -> None:
    manifest = json.loads((folder / "manifest.json").read_text())
    interpreter = runtime.Interpreter.from_file(str(folder / manifest["model"]), arena_size=1 << 20)
    for number, call in enumerate(manifest["calls"]):
        if call["reset"]:
            interpreter.reset()
        for write in call["writes"]:
            position = manifest["inputs"].index(write["tensor"])
            interpreter.set_input(np.load(folder / write["file"]), position)
        interpreter.invoke()
        np.save(folder / f"output{number}.npy", interpreter.get_output(0))


def python_for(lockstep: str, pins: Path) -> Path:
    if pins.name != "neon.txt":
        return Path(sys.executable)
    subprocess.run([lockstep, "targets", "litert-arm64"], check=True)  # installs it
    found = Path.home().glob(".cache/lockstep/python/install_arm64-*/bin/python")
    return max(found, key=lambda python: python.stat().st_mtime)


def record(lockstep: str, pins: Path, package: str, resolver: str, export: Path) -> None:
    recipes = [line for line in pins.read_text().splitlines() if line[:1].isalpha()]
    subprocess.run([lockstep, "export", *recipes, "--out", export], check=True)
    if resolver:
        loop = HERE.parents[1] / "folder" / "run_export.py"
        subprocess.run([python_for(lockstep, pins), loop, export, resolver], check=True)
    source = f"{package} {version(package)} {resolver}".strip()
    lines = [f"# Each call's output, recorded by record.py from {source}."]
    for case in json.loads((export / "index.json").read_text())["cases"]:
        folder = export / case["folder"]
        if not resolver:
            run_micro(folder)
        if (folder / "error.txt").exists():
            sys.exit(f"{case['name']}: {(folder / 'error.txt').read_text()}")
        lines.append(case["name"])
        for output in sorted([*folder.glob("output?.npy"), *folder.glob("output?_y_bw.npy")]):
            lines.append("  " + " ".join(str(value) for value in np.load(output).flat))
    pins.write_text("\n".join(lines) + "\n")


def main(lockstep: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for file, package, resolver in RUNTIMES:
            record(lockstep, HERE / file, package, resolver, Path(scratch) / file)


if __name__ == "__main__":
    main(*sys.argv[1:])
