"""Apache TVM's TFLite importer, compiled with LLVM and run in Relax's virtual machine."""

import functools
from typing import Any

import tflite  # type: ignore
import tvm  # type: ignore
from graph import Graph
from numpy.typing import NDArray
from tvm.relax.frontend.tflite import from_tflite  # type: ignore

IDENTITY = {"name": "Apache TVM", "version": tvm.__version__}
# The importer refuses the rest. Its functions return no state, so none can be carried.
SCOPE = """
    add act!=sign_bit act!=tanh; add float32|float16|quantized act=tanh;
    rnn|birnn float t>0 !carry !resize act!=sign_bit !aux;
    lstm|bilstm|lstm-step float t>0 !carry !resize act!=sign_bit cifg !cifg_only !aux
        !peephole !projection !layer_norm !diagonal !inputs20 !ignored_inputs !flat_state;
    mul|sub act!=sign_bit act!=tanh; mul|sub float32|quantized act=tanh;
    fc !hybrid; logistic|tanh; quantize|dequantize !per_channel !float16;
    graph float state!=variables form!=loop|!unknown form!=loop|last_only;
    graph int8 motif motif!=halves
"""

Shapes = tuple[tuple[str, tuple[int, ...]], ...]


def import_model(model: bytes, shapes: Shapes = ()) -> Any:
    return from_tflite(tflite.Model.GetRootAs(model), dict(shapes))


# Compiling takes nearly all the time, and each case is loaded twice.
@functools.lru_cache(maxsize=8)
def compile_model(model: bytes, shapes: Shapes) -> Any:
    return tvm.compile(import_model(model, shapes), target="llvm")


class Runner:
    def __init__(self, model: bytes) -> None:
        self.graph = Graph(model)
        self.tensors: dict[int, Any] = {}

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        self.tensors[tensor] = tvm.runtime.tensor(value)

    def invoke(self) -> None:
        graph = self.graph
        model, inputs = graph.taking(self.tensors)
        shapes = tuple(
            (graph.tensors[tensor].Name().decode(), tuple(self.tensors[tensor].shape))
            for tensor in inputs
        )
        machine = tvm.relax.VirtualMachine(compile_model(model, shapes), tvm.cpu())
        result = machine["main"](*(self.tensors[tensor] for tensor in inputs))
        results = result if len(graph.outputs) > 1 else [result]
        self.tensors.update(zip(graph.outputs, results, strict=True))

    def read(self, tensor: int) -> Any:
        if tensor in self.graph.states:
            raise NotImplementedError
        return self.tensors[tensor].numpy()

    def reset(self) -> None:
        for state in self.graph.states:
            self.tensors.pop(state, None)


def load(model: bytes) -> Runner:
    return Runner(model)


def infer(model: bytes) -> list[tuple[list[int], str]]:
    graph = Graph(model)
    graph.require_static_shapes()
    result = import_model(graph.with_states_as_inputs())["main"].ret_ty
    outputs = result.fields if len(graph.outputs) > 1 else [result]
    return [([int(size) for size in output.shape], str(output.dtype)) for output in outputs]
