"""LiteRT's GPU accelerator, through CompiledModel. With no CPU to fall back on, it refuses."""

from pathlib import Path
from typing import Any

import ai_edge_litert  # type: ignore
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.compiled_model import CompiledModel, HardwareAccelerator  # type: ignore
from ai_edge_litert.environment import Environment  # type: ignore
from numpy.typing import NDArray

IDENTITY = {"name": "LiteRT's GPU accelerator", "version": ai_edge_litert.__version__}
KERNEL_LIBRARY = str(Path(ai_edge_litert.__file__).with_name("libLiteRtWebGpuAccelerator.so"))
# It takes 8-bit ADD too, but computes that in float16, which no profile describes.
SCOPE = """
    add float32|float16|int32 rank<=4 act!=sign_bit !scalar|const !resize;
    mul|sub float32 !sub|!same rank<=4 act!=sign_bit !scalar|const !resize;
    fc float x_rank<=4 !fed_weights !resize; logistic|tanh float32 rank<=4 !const !resize; graph
"""

ENVIRONMENT = Environment.create()
NOT_TAKEN = "Some ops are not accelerated"


class Runner:
    def __init__(self, model: bytes) -> None:
        graph = schema.Model.GetRootAs(model).Subgraphs(0)
        self.compiled = CompiledModel.from_buffer(model, HardwareAccelerator.GPU, ENVIRONMENT)
        self.inputs = self.compiled.create_input_buffers(0)
        self.outputs = self.compiled.create_output_buffers(0)
        self.output_tensors = [graph.Outputs(i) for i in range(graph.OutputsLength())]
        tensors = [graph.Inputs(i) for i in range(graph.InputsLength())] + self.output_tensors
        self.buffers = dict(zip(tensors, self.inputs + self.outputs, strict=True))

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        self.buffers[tensor].write(value)

    def invoke(self) -> None:
        self.compiled.run_by_index(0, self.inputs, self.outputs)

    def read(self, tensor: int) -> Any:
        if tensor not in self.output_tensors:
            raise NotImplementedError  # an input comes back rounded to float16
        details = self.buffers[tensor].get_tensor_details()
        count = int(np.prod(details["shape"]))
        return self.buffers[tensor].read(count, details["dtype"]).reshape(details["shape"])

    def reset(self) -> None:
        pass  # these operators have no state


def load(model: bytes) -> Runner:
    try:
        return Runner(model)
    except RuntimeError as error:
        if NOT_TAKEN in str(error):
            raise NotImplementedError("the GPU did not take the operator") from error
        raise
