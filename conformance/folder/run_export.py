"""Runs an export in LiteRT and leaves the outputs for `--target files:DIR`. It uses no Lockstep.

Usage: run_export.py DIR [RESOLVER], where RESOLVER is BUILTIN_REF (the default),
BUILTIN_WITHOUT_DEFAULT_DELEGATES or BUILTIN (with XNNPACK).
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType  # type: ignore

STATE_SUFFIXES = {
    "RNN": ["_h"],
    "LSTM": ["_h", "_c"],
    "UNIDIRECTIONAL_SEQUENCE_RNN": ["_h"],
    "UNIDIRECTIONAL_SEQUENCE_LSTM": ["_h", "_c"],
    "BIDIRECTIONAL_SEQUENCE_RNN": ["_h_fw", "_h_bw"],
    "BIDIRECTIONAL_SEQUENCE_LSTM": ["_h_fw", "_c_fw", "_h_bw", "_c_bw"],
}


def load(model: Path, resolver: str) -> Any:
    return Interpreter(
        model_path=str(model), experimental_op_resolver_type=OpResolverType[resolver]
    )


def read(interpreter: Any, output: dict[str, Any]) -> Any:
    """LiteRT will not give an empty tensor that is sized at run time."""
    if 0 in output["shape"]:
        return np.empty(output["shape"], output["dtype"])
    return interpreter.get_tensor(output["index"])


def run_case(folder: Path, resolver: str) -> None:
    manifest = json.loads((folder / "manifest.json").read_text())
    if not manifest["valid"] or (manifest["mode"] == "16x8" and manifest["states"]):
        (folder / "unsupported.txt").write_text("LiteRT may abort on this model")
        return
    interpreter = load(folder / manifest["model"], resolver)
    interpreter.allocate_tensors()
    values = {}  # by tensor index; a value stays until a call replaces it
    for number, call in enumerate(manifest["calls"]):
        if call["reset"]:
            interpreter.reset_all_variables()
        # Allocating after a resize resets the state, so it is put back with the inputs.
        values.update({state: interpreter.get_tensor(state) for state in manifest["states"]})
        values.update({w["tensor"]: np.load(folder / w["file"]) for w in call["writes"]})
        for tensor in manifest["inputs"]:
            interpreter.resize_tensor_input(tensor, values[tensor].shape)
        interpreter.allocate_tensors()
        for tensor, value in values.items():
            if value.size > 0:
                interpreter.set_tensor(tensor, value)
        interpreter.invoke()
        outputs = [manifest["output"], *manifest.get("more_outputs", [])]
        suffixes = ["", "_y_bw"][: len(outputs)] + STATE_SUFFIXES.get(manifest["operator"], [])
        for suffix, tensor in zip(suffixes, outputs + manifest["states"], strict=True):
            np.save(folder / f"output{number}{suffix}.npy", interpreter.get_tensor(tensor))


def run_graph(folder: Path, resolver: str) -> None:
    graph = json.loads((folder / "graph.json").read_text())
    arrays = {entry["tensor"]: np.load(folder / entry["file"]) for entry in graph["inputs"]}
    carries = {e["tensor"]: e["carried_from"] for e in graph["inputs"] if "carried_from" in e}
    history: list[dict[int, Any]] = []  # each frame's inputs and outputs, by tensor index
    for frame in range(graph["frames"]):
        values = {tensor: frames[frame % len(frames)] for tensor, frames in arrays.items()}
        if frame in [0, *graph.get("resets", [])]:
            interpreter = load(folder / graph["model"], resolver)
            for tensor, value in values.items():
                interpreter.resize_tensor_input(tensor, value.shape)
            interpreter.allocate_tensors()
        else:
            values |= {tensor: history[-1][source] for tensor, source in carries.items()}
        for tensor, value in values.items():
            interpreter.set_tensor(tensor, value)
        interpreter.invoke()
        history.append(
            values | {o["index"]: read(interpreter, o) for o in interpreter.get_output_details()}
        )
    for number, tensor in enumerate(graph["outputs"]):
        np.save(folder / f"output{number}.npy", np.stack([values[tensor] for values in history]))


def main(export: str, resolver: str = "BUILTIN_REF") -> None:
    for name, run in ("manifest.json", run_case), ("graph.json", run_graph):
        for manifest in sorted(Path(export).rglob(name)):
            try:
                run(manifest.parent, resolver)
            except (RuntimeError, ValueError) as error:
                (manifest.parent / "error.txt").write_text(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
