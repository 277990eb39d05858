"""Times LiteRT, ONNX Runtime and oneDNN for `lockstep bench`, on one thread.

Usage: peers.py FOLDER [avx2_only.so]. It holds expected.npy, and the files that peers.cc describes
for the workload and for its tiny twin. Each line on stdin gets one line on stdout:

    load PEER        ready VERSION | skipped REASON
    time PEER COUNT  nanoseconds per invocation, and per invocation of the tiny twin
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

# Before any runtime asks what the processor has.
if sys.argv[2:] and not ctypes.CDLL(sys.argv[2]).hide_newer_instructions():
    sys.exit("this system cannot hide instructions, which takes CPUID faulting")

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType  # type: ignore

sys.path.insert(0, str(Path(__file__).parent))
from peer import Array, Lstm, Runner  # noqa: E402
from peer_onednn import onednn_lstm  # noqa: E402
from peer_onnx import onnx_lstm  # noqa: E402

# A peer need not conform, but its output must be this close in root mean square, or else it was
# given another computation.
MAX_RELATIVE_ERROR = 0.05


def litert(model: Path, xnnpack: bool, inputs: Callable[[Any], dict[int, Array]]) -> Runner:
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(
        model_content=model.read_bytes(),
        num_threads=1,
        experimental_op_resolver_type=OpResolverType.AUTO if xnnpack else plain,
    )
    interpreter.allocate_tensors()
    for tensor, value in inputs(interpreter).items():
        interpreter.set_tensor(tensor, value)
    output = interpreter.get_output_details()[0]["index"]
    return Runner(
        version("ai-edge-litert"), interpreter.invoke, lambda: interpreter.get_tensor(output)
    )


def random_inputs(interpreter: Any) -> dict[int, Array]:
    random = np.random.default_rng(0)
    return {
        d["index"]: (
            random.uniform(-1, 1, d["shape"]) * (100 if d["dtype"] == np.int8 else 1)
        ).astype(d["dtype"])
        for d in interpreter.get_input_details()
    }


def load(peer: str, folder: Path) -> Runner:
    if peer in ("onnxruntime", "onednn"):
        return {"onnxruntime": onnx_lstm, "onednn": onednn_lstm}[peer](Lstm(folder))
    if peer == "lowered-xnnpack" and (folder / "lowered.tflite").exists():
        return litert(folder / "lowered.tflite", True, random_inputs)
    fed = {
        int(index): np.load(folder / f"tensor{index}.npy") for index in np.load(folder / "fed.npy")
    }
    return litert(folder / "model.tflite", peer != "litert", lambda _: fed)


def expected_of(peer: str, folder: Path) -> Array:
    """A lowered layer has weights of its own, so LiteRT's own kernels speak for it."""
    if peer != "lowered-xnnpack":
        expected: Array = np.load(folder / "expected.npy")
        return expected
    plain = litert(folder / "workload/lowered.tflite", False, random_inputs)
    plain.invoke()
    return plain.output()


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
                error = relative_error(workload.output(), expected_of(peer, folder))
                reply = "ready " + workload.version
                if not error <= MAX_RELATIVE_ERROR:
                    reply = f"skipped its output is off by {error:.0%}"
            except (OSError, RuntimeError, ValueError) as refusal:
                reply = "skipped " + " ".join(str(refusal).split())
        print(reply, file=replies)


if __name__ == "__main__":
    main()
