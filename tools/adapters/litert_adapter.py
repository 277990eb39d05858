"""LiteRT's interpreter with its built-in kernels, and no delegate."""

from importlib.metadata import version
from typing import Any

from ai_edge_litert.interpreter import Interpreter, OpResolverType  # type: ignore
from numpy.typing import NDArray

IDENTITY = {"name": "LiteRT", "version": version("ai-edge-litert")}


class Runner:
    def __init__(self, model: bytes) -> None:
        self.interpreter = Interpreter(
            model_content=model,
            num_threads=1,
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
            experimental_preserve_all_tensors=True,
        )
        self.interpreter.allocate_tensors()
        self.shapes = {d["index"]: tuple(d["shape"]) for d in self.interpreter.get_input_details()}
        self.inputs: dict[int, NDArray[Any]] = {}
        self.resized = False

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        if tensor not in self.shapes:
            self.interpreter.set_tensor(tensor, value)
            return
        # Inputs wait for invoke, because a resize moves every tensor.
        self.resized |= value.shape != self.shapes[tensor]
        self.shapes[tensor] = value.shape
        self.inputs[tensor] = value

    def invoke(self) -> None:
        if self.resized:
            for tensor, shape in self.shapes.items():
                self.interpreter.resize_tensor_input(tensor, shape)
            self.interpreter.allocate_tensors()
            self.resized = False
        for tensor, value in self.inputs.items():
            self.interpreter.set_tensor(tensor, value)
        self.interpreter.invoke()

    def read(self, tensor: int) -> Any:
        return self.interpreter.get_tensor(tensor)

    def reset(self) -> None:
        self.interpreter.reset_all_variables()


def load(model: bytes) -> Runner:
    return Runner(model)
