"""LiteRT's CompiledModel on one accelerator. With no CPU to fall back on, it refuses."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema  # type: ignore
from ai_edge_litert.compiled_model import CompiledModel  # type: ignore
from numpy.typing import NDArray

NOT_TAKEN = "Some ops are not accelerated"


class Runner:
    """Values travel as bytes, since LiteRT's Python buffers know no int16."""

    def __init__(self, model: bytes, accelerator: Any, environment: Any) -> None:
        graph = schema.Model.GetRootAs(model).Subgraphs(0)
        input_tensors = [graph.Inputs(i) for i in range(graph.InputsLength())]
        self.output_tensors = [graph.Outputs(i) for i in range(graph.OutputsLength())]
        for side in input_tensors, self.output_tensors:
            if len({graph.Tensors(tensor).Name() for tensor in side}) < len(set(side)):
                raise NotImplementedError("CompiledModel tells inputs and outputs apart by name")
        try:
            self.compiled = CompiledModel.from_buffer(model, accelerator, environment)
        except RuntimeError as error:
            if NOT_TAKEN not in str(error):
                raise
            refusal = f"the {accelerator.name} did not take the operator"
            raise NotImplementedError(refusal) from error
        self.inputs = self.compiled.create_input_buffers(0)
        self.outputs = self.compiled.create_output_buffers(0)
        tensors = input_tensors + self.output_tensors
        self.buffers = dict(zip(tensors, self.inputs + self.outputs, strict=True))
        self.name, self.tensor_count = str(accelerator.name), graph.TensorsLength()

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        if list(value.shape) != self.buffers[tensor].get_tensor_details()["shape"]:
            raise NotImplementedError("its code is compiled for the stored shapes")
        self.buffers[tensor].write(np.frombuffer(value.tobytes(), np.int8))

    def invoke(self) -> None:
        self.compiled.run_by_index(0, self.inputs, self.outputs)

    def read(self, tensor: int) -> Any:
        if tensor not in self.output_tensors:
            raise NotImplementedError  # an input may come back rounded to float16
        details = self.buffers[tensor].get_tensor_details()
        dtype, shape = np.dtype(details["dtype"]), details["shape"]
        size = int(np.prod(shape)) * dtype.itemsize
        return self.buffers[tensor].read(size, np.int8).view(dtype).reshape(shape)

    def reset(self) -> None:
        pass  # it takes no variable tensors

    def code_path(self) -> str:
        return self.name

    def delegated(self) -> range:
        return range(self.tensor_count)
