"""Times LiteRT and ONNX Runtime for `lockstep bench`, on one thread.

Usage: peers.py FOLDER. It holds expected.npy, and the files that peers.cc describes for the
workload and for the same operator on one element. Each line on stdin gets one line on stdout:

    load PEER        ready VERSION | skipped REASON
    time PEER COUNT  nanoseconds per invocation, and per invocation of a one-element model
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore
from ai_edge_litert.interpreter import Interpreter, OpResolverType  # type: ignore
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper  # type: ignore

Array = NDArray[Any]
# Positions among LiteRT's LSTM inputs, in ONNX's order of gates: input, output, forget, cell.
W, R, BIAS = (1, 4, 2, 3), (5, 8, 6, 7), (12, 15, 13, 14)
# A peer need not conform, but its output must be this close in root mean square, or else it was
# given another computation.
MAX_RELATIVE_ERROR = 0.05


@dataclass
class Runner:
    invoke: Callable[[], object]
    output: Callable[[], Array]


def litert(folder: Path, xnnpack: bool) -> Runner:
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(
        model_content=(folder / "model.tflite").read_bytes(),
        num_threads=1,
        experimental_op_resolver_type=OpResolverType.AUTO if xnnpack else plain,
    )
    interpreter.allocate_tensors()
    for tensor in np.load(folder / "fed.npy"):
        interpreter.set_tensor(int(tensor), np.load(folder / f"tensor{tensor}.npy"))
    output = interpreter.get_output_details()[0]["index"]
    return Runner(interpreter.invoke, lambda: interpreter.get_tensor(output))


def onnx_runtime(
    node: Any, constants: dict[str, Array], inputs: dict[str, Array], outputs: dict[str, Array]
) -> Runner:
    """Runs one node on buffers that are bound beforehand, so that a call copies nothing."""

    def describe(arrays: dict[str, Array]) -> list[Any]:
        return [
            helper.make_tensor_value_info(n, TensorProto.FLOAT, a.shape) for n, a in arrays.items()
        ]

    weights = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph([node], "bench", describe(inputs), describe(outputs), weights)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    binding = session.io_binding()
    for name, array in inputs.items():
        binding.bind_cpu_input(name, array)
    for name, array in outputs.items():
        binding.bind_ortvalue_output(name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    # The closures keep the bound arrays alive.
    return Runner(lambda: session.run_with_iobinding(binding), lambda: (inputs | outputs)["y"])


def onnx_lstm(folder: Path) -> Runner:
    """ONNX has no cell clip, so this does slightly less work than the other kernels."""

    def stack(positions: tuple[int, ...]) -> Array:
        return np.stack([np.concatenate([np.load(folder / f"operand{p}.npy") for p in positions])])

    x, w, r, bias = np.load(folder / "operand0.npy"), stack(W), stack(R), stack(BIAS)
    steps, batch, cells = x.shape[0], x.shape[1], r.shape[2]
    constants = {"w": w, "r": r, "bias": np.concatenate([bias, np.zeros_like(bias)], axis=1)}
    names = ["x", "w", "r", "bias", "", "h", "c"]
    operator, domain = "LSTM", ""
    if w.dtype == np.int8:
        operator, domain = "DynamicQuantizeLSTM", "com.microsoft"
        names += ["", "w_scale", "w_zero", "r_scale", "r_zero"]
        scales = np.load(folder / "scales.npy")
        for name, positions in ("w", W), ("r", R):
            # Its AVX2 product saturates on weights of 8 bits, so it gets 7, with one scale.
            real = constants[name].transpose(0, 2, 1) * np.repeat(scales[list(positions)], cells)
            scale = np.abs(real).max() / 63 or 1
            constants[name] = np.rint(real / scale).astype(np.int8)
            constants[f"{name}_scale"] = np.full(1, scale, np.float32)
            constants[f"{name}_zero"] = np.zeros(1, np.int8)
    h, c, last_h, last_c = np.zeros((4, 1, batch, cells), np.float32)
    y = np.zeros((steps, 1, batch, cells), np.float32)
    outputs = {"y": y, "last_h": last_h, "last_c": last_c}
    node = helper.make_node(operator, names, list(outputs), domain=domain, hidden_size=cells)
    return onnx_runtime(node, constants, {"x": x, "h": h, "c": c}, outputs)


def load(peer: str, folder: Path) -> Runner:
    return onnx_lstm(folder) if peer == "onnxruntime" else litert(folder, peer == "litert-xnnpack")


def relative_error(actual: Array, expected: Array) -> float:
    wanted = expected.astype(np.float64).ravel()
    return float(np.linalg.norm(actual.ravel() - wanted) / (np.linalg.norm(wanted) + 1e-30))


def nanoseconds(invoke: Callable[[], object], count: int) -> float:
    invoke()  # Another kernel has had the caches.
    start = time.thread_time_ns()
    for _ in range(count):
        invoke()
    return (time.thread_time_ns() - start) / count


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # so that nothing a runtime prints is taken for a reply
    folder = Path(sys.argv[1])
    loaded: dict[str, tuple[Runner, Runner]] = {}
    for line in sys.stdin:
        verb, peer, *arguments = line.split()
        if verb == "time":
            workload, tiny = loaded[peer]
            whole = nanoseconds(workload.invoke, int(arguments[0]))
            reply = f"{whole} {nanoseconds(tiny.invoke, 100)}"
        else:
            try:
                workload = load(peer, folder / "workload")
                loaded[peer] = workload, load(peer, folder / "tiny")
                workload.invoke()
                error = relative_error(workload.output(), np.load(folder / "expected.npy"))
                reply = "ready " + version(peer if peer == "onnxruntime" else "ai-edge-litert")
                if not error <= MAX_RELATIVE_ERROR:
                    reply = f"skipped its output is off by {error:.0%}"
            except (RuntimeError, ValueError) as refusal:
                reply = "skipped " + " ".join(str(refusal).split())
        print(reply, file=replies)


if __name__ == "__main__":
    main()
