"""LiteRT's interpreter. $LOCKSTEP_LITERT_RESOLVER chooses its kernels."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from partitions import Ends, nodes_within

# Its names over the years, the newest first, each with the interpreter's module.
PACKAGES = {
    "ai_edge_litert": "interpreter",
    "tflite_runtime": "interpreter",
    "tensorflow": "lite.python.interpreter",
}
PACKAGE = next(filter(importlib.util.find_spec, PACKAGES), None) or sys.exit(
    f"{sys.executable} has none of {', '.join(PACKAGES)}"
)
litert = importlib.import_module(f"{PACKAGE}.{PACKAGES[PACKAGE]}")


def library_of(function: object) -> str:
    """The file with a native function's code. Its module may be only a stub that loads that."""
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)
    address = get(("PyCFunction_GetFunction", ctypes.pythonapi))(function)
    for line in Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines():
        start, end = (int(word, 16) for word in line.split()[0].split("-"))
        if start <= address < end:
            return line.split(maxsplit=5)[-1]
    raise LookupError(f"no file holds {function}")


RESOLVER = litert.OpResolverType[
    os.environ.get("LOCKSTEP_LITERT_RESOLVER", "BUILTIN_WITHOUT_DEFAULT_DELEGATES")
]
HAS_DEFAULT_DELEGATE = RESOLVER.name in ("AUTO", "BUILTIN")
VERSION = sys.modules[PACKAGE].__version__
IDENTITY = {"name": "LiteRT", "package": PACKAGE, "version": VERSION, "resolver": RESOLVER.name}
KERNEL_LIBRARY = library_of(litert._interpreter_wrapper.CreateWrapperFromBuffer)
FORK_SAFE = True

# It has no kernel for the 16x8 LSTM.
SCOPE = "add; rnn; lstm !16x8; birnn; bilstm; rnn-step; lstm-step; "
SCOPE += "fc; mul; sub; logistic; tanh; quantize; dequantize; graph"
if RESOLVER.name == "BUILTIN_REF":  # nor have its reference kernels these operators' versions
    SCOPE = SCOPE.replace("add", "add !float16").replace("!16x8", "!16x8 !diagonal|half_diagonal")

# How a release says that it has no kernel for an operator, or for its type.
NO_KERNEL = ("Didn't find op for builtin opcode", "is unsupported by op")
STATE_INPUTS = {
    "UNIDIRECTIONAL_SEQUENCE_RNN": slice(4, 5),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": slice(18, 20),
    "BIDIRECTIONAL_SEQUENCE_RNN": slice(4, 9, 4),
    "BIDIRECTIONAL_SEQUENCE_LSTM": slice(35, 39),
}


@contextmanager
def declining() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:
        if any(words in str(error) for words in NO_KERNEL):
            raise NotImplementedError(str(error).splitlines()[0].split(". ")[0]) from error
        raise


class Runner:
    def __init__(self, model: bytes, delegates: Sequence[object] = ()) -> None:
        with declining():
            self.interpreter = litert.Interpreter(
                model_content=model,
                num_threads=1,
                experimental_op_resolver_type=RESOLVER,
                experimental_delegates=list(delegates),
            )
            # The default delegate comes only with the allocation, so it cannot pass for the user's.
            self.partitions = self.delegate_nodes() if delegates else []
            self.before_allocation(has_own_delegate=bool(delegates))
            self.interpreter.allocate_tensors()
        self.shapes = {d["index"]: tuple(d["shape"]) for d in self.interpreter.get_input_details()}
        self.inputs: dict[int, NDArray[Any]] = {}
        self.in_arena: list[int] | None = None
        self.delegate = "delegate" if delegates else "XNNPACK" if HAS_DEFAULT_DELEGATE else None

    def before_allocation(self, has_own_delegate: bool) -> None:
        pass

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        if tensor in self.shapes:
            # Inputs wait for invoke, because a resize moves every tensor.
            self.inputs[tensor] = value
        else:
            self.interpreter.set_tensor(tensor, value)

    def allocate(self) -> None:
        shapes = {tensor: value.shape for tensor, value in self.inputs.items()}
        if not shapes.items() <= self.shapes.items():
            self.resize(shapes)

    def view(self, tensor: int) -> Any:
        try:
            view = self.interpreter.tensor(tensor)()
        except ValueError:  # it is empty, or is sized only as the operator runs
            return None
        return view if isinstance(view, np.ndarray) else None  # of a scalar it is a copy

    def places(self) -> dict[int, tuple[int, int, int]]:
        """The arena aligns tensors to 64 bytes, and owns at least 15 behind its last one."""
        self.allocate()
        if self.in_arena is None:
            outputs = self.interpreter._interpreter.OutputIndices() if self.inputs else []
            tensors = [*self.shapes, *map(int, outputs), *self.states()]
            self.in_arena = [tensor for tensor in tensors if self.view(tensor) is not None]
        places = {}
        most = 0 if self.partitions else 15  # a delegate may have put its own buffer in its place
        for tensor in self.in_arena:
            view = self.view(tensor)
            if view is not None and view.nbytes > 0:
                places[tensor] = (view.ctypes.data, view.nbytes, min(-view.nbytes % 64, most))
        return places

    def invoke(self) -> None:
        self.allocate()
        for tensor, value in self.inputs.items():
            self.interpreter.set_tensor(tensor, value)
        with declining():
            self.interpreter.invoke()

    def delegate_nodes(self) -> list[int]:
        native = self.interpreter._interpreter
        return [node for node in range(native.NumNodes()) if native.NodeName(node) == "DELEGATE"]

    def is_delegated(self) -> bool:
        return bool(self.delegate_nodes())

    def code_path(self) -> str | None:
        if self.delegate and not self.is_delegated():
            return "fallback to LiteRT's own kernel"
        return self.delegate

    def states(self) -> list[int]:
        op = self.interpreter._get_op_details(0)
        return list(map(int, op["inputs"][STATE_INPUTS.get(op["op_name"], slice(0))]))

    def resize(self, shapes: dict[int, tuple[int, ...]]) -> None:
        """Allocating resets the state by design, so it is put back, as a user would have to."""
        saved = {tensor: self.read(tensor) for tensor in self.states()}
        for tensor, shape in shapes.items():
            if shape != self.shapes[tensor]:  # on AArch64 the call crashes on a scalar's shape
                self.interpreter.resize_tensor_input(tensor, shape)
        self.interpreter.allocate_tensors()
        self.shapes |= shapes
        for tensor, value in saved.items():
            self.interpreter.set_tensor(tensor, value)

    def read(self, tensor: int) -> Any:
        try:
            return self.interpreter.get_tensor(tensor)
        except ValueError:  # as for an empty tensor that is sized at run time
            details = self.interpreter._get_tensor_details(tensor, 0)
            if 0 not in details["shape"]:
                raise
            return np.empty(details["shape"], details["dtype"])

    def reset(self) -> None:
        self.interpreter.reset_all_variables()


class DelegatedRunner(Runner):
    """Declines a case as soon as it is left to LiteRT's own kernel, as a resize may do."""

    def before_allocation(self, has_own_delegate: bool) -> None:
        if has_own_delegate:
            self.require_delegated()

    def invoke(self) -> None:
        super().invoke()
        self.require_delegated()

    def require_delegated(self) -> None:
        if not self.is_delegated():
            raise NotImplementedError("the delegate did not take the operator")


class SharedRunner(Runner):
    """For a graph, of which a delegate may take any part."""

    def code_path(self) -> str | None:
        return self.delegate

    def delegated(self) -> set[int]:
        native, partitions = self.interpreter._interpreter, self.delegate_nodes()

        def ends(node: int) -> Ends:
            return Ends(set(native.NodeInputs(node)) - {-1}, set(native.NodeOutputs(node)))

        nodes = list(map(ends, range(min(partitions, default=0))))
        taken = nodes_within(list(map(ends, self.partitions or partitions)), nodes)
        return {tensor for node in taken for tensor in nodes[node].outputs}


def load(model: bytes) -> Runner:
    return Runner(model)
