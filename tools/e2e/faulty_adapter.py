"""int32 ADD of two fed tensors, without activation, and with the fault that $FAULT names."""

import ctypes
import os
import signal
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

FAULT = os.environ["FAULT"]
SCOPE = "add int32" if FAULT in ("declines-in-scope", "has-scope") else None
IDENTITY = {"chip": "test <b>chip</b>"}
FORK_SAFE = "FORKS" in os.environ
loads = []

if FORK_SAFE:
    with open(os.environ["FORKS"], "a") as imports:
        imports.write("x")
if FAULT == "prints":
    print("hello from the adapter")
if FAULT == "import-fails":
    raise ImportError("no such runtime")


class Runner:
    def __init__(self) -> None:
        self.inputs: dict[int, NDArray[Any]] = {}
        self.output: Any = None

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        self.inputs[tensor] = value

    def invoke(self) -> None:
        a, b = self.inputs.values()
        self.output = a + b
        if FAULT == "prints":
            print("a line from Python")
            os.write(1, b"a line from native code\n")
        elif FAULT == "wrong" or (FAULT == "wears-out" and len(loads) > 2):
            self.output += 1
        elif FAULT == "wrong-shape":
            self.output = self.output[:-1]
        elif FAULT == "wrong-type":
            self.output = self.output.astype(np.float64)
        elif FAULT == "changes-input":
            a += 1
        elif FAULT == "raises":
            raise ValueError("no luck")
        elif FAULT == "wants-too-much":
            np.empty(1 << 60, np.uint8)
        elif FAULT == "lacks-a-module":
            __import__("no_such_module")
        elif FAULT == "is-killed":
            signal.raise_signal(signal.SIGKILL)
        elif FAULT == "aborts":
            os.abort()
        elif FAULT == "exits":
            raise SystemExit(3)
        elif FAULT == "hangs":
            time.sleep(1000)

    def code_path(self) -> Any:
        return "short loop" if FAULT == "labels" else None

    def read(self, tensor: int) -> Any:
        if FAULT == "hides-inputs" and tensor in self.inputs:
            raise NotImplementedError
        return self.inputs.get(tensor, self.output)

    def reset(self) -> None:
        pass


class InPlaceRunner(Runner):
    """Its output lies in memory of its own, with room for one more element."""

    def places(self):
        self.memory = np.zeros(8, np.int32)
        return {2: (self.memory.ctypes.data, 28, 4)}

    def invoke(self):
        count = {"places-short": 6, "places-long": 8}.get(FAULT, 7)
        self.memory[:count] = np.resize(sum(self.inputs.values()), count)
        self.output = self.memory[:7]


def load(model: bytes) -> Runner:
    assert isinstance(model, bytes) and model[4:8] == b"TFL3"
    if FAULT.startswith("declines"):
        raise NotImplementedError("not today")
    loads.append(model)
    if FAULT == "changes-model":
        ctypes.memset(ctypes.c_char_p(model), 0, 1)
    return InPlaceRunner() if FAULT.startswith("places") else Runner()


if FAULT.startswith("infers"):

    def infer(model: bytes) -> tuple[list[int], Any]:
        return [-1 if FAULT == "infers-wrongly" else 7], np.int32
