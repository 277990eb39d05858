"""tflite-micro's interpreter, with its portable kernels."""

import math
from importlib.metadata import version
from typing import Any

from graph import Graph
from numpy.typing import NDArray
from tflite_micro.python.tflite_micro import runtime  # type: ignore

IDENTITY = {"name": "tflite-micro", "version": version("tflite-micro")}
# It refuses the rest, except for a hybrid LSTM, whose weights it reads as float32, and a long loop
# that keeps its steps, where the waived bug of SLICE makes it hang.
SCOPE = """
    add float32|int32|int8|int16|int16-shift !resize !empty;
    lstm float|int8|16x8 !resize !empty !cifg !peephole !projection !layer_norm !diagonal
        !inputs20 !ignored_inputs !flat_state;
    fc float|int8|16x8 !resize !empty;
    mul|sub|tanh !uint8 !resize !empty;
    logistic !uint8 scales!=unlike !resize !empty;
    quantize int8|int16 !per_channel int8|from!=uint8 !resize !empty;
    quantize uint8 from=int8 !resize !empty;
    dequantize !float16 !resize !empty;
    graph form!=loop !torch|last_only|form=step|t<=10;
    graph form=loop !16x8 last_only|t<=3
"""


def arena_bytes(graph: Graph) -> int:
    """Room for every tensor and for an LSTM's four scratch copies of its state."""
    subgraphs = [Graph(graph.model, index) for index in range(graph.subgraph_count)]
    shapes = [one.shape(tensor) for one in subgraphs for tensor in range(len(one.tensors))]
    return (1 << 16) + sum(512 + 24 * math.prod(shape) for shape in shapes)


class Runner:
    def __init__(self, model: bytes) -> None:
        graph = Graph(model)
        self.inputs = graph.inputs + graph.states
        self.interpreter = runtime.Interpreter.from_bytes(
            graph.with_states_as_inputs(variable=True),
            arena_size=arena_bytes(graph),
            intrepreter_config=runtime.InterpreterConfig.kPreserveAllTensors,
        )

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        self.interpreter.set_input(value, self.inputs.index(tensor))

    def invoke(self) -> None:
        self.interpreter.invoke()

    def read(self, tensor: int) -> Any:
        return self.interpreter.GetTensor(tensor, 0)["tensor_data"]

    def reset(self) -> None:
        self.interpreter.reset()


class GraphRunner:
    """With the file as it came, and the memory plan that a device has."""

    def __init__(self, model: bytes) -> None:
        graph = Graph(model)
        self.inputs = graph.inputs
        self.outputs = {tensor: position for position, tensor in enumerate(graph.outputs)}
        self.interpreter = runtime.Interpreter.from_bytes(model, arena_size=arena_bytes(graph))
        self.invoke, self.reset_variables = self.interpreter.invoke, self.interpreter.reset

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        self.interpreter.set_input(value, self.inputs.index(tensor))

    def read(self, tensor: int) -> Any:
        return self.interpreter.get_output(self.outputs[tensor])


def load_graph(model: bytes) -> GraphRunner:
    return GraphRunner(model)


def load(model: bytes) -> Runner:
    return Runner(model)
