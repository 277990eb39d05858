"""LiteRT's interpreter. $LOCKSTEP_LITERT_RESOLVER chooses its kernels."""

import os
from typing import Any

import ai_edge_litert  # type: ignore
from ai_edge_litert.interpreter import Interpreter, OpResolverType  # type: ignore
from numpy.typing import NDArray

RESOLVER = OpResolverType[
    os.environ.get("LOCKSTEP_LITERT_RESOLVER", "BUILTIN_WITHOUT_DEFAULT_DELEGATES")
]
IDENTITY = {"name": "LiteRT", "version": ai_edge_litert.__version__, "resolver": RESOLVER.name}

# It has no kernel for the 16x8 LSTM.
SCOPE = "add; rnn; lstm !16x8; birnn; bilstm; rnn-step; lstm-step"

NO_KERNEL = "Didn't find op for builtin opcode"
STATE_INPUTS = {
    "UNIDIRECTIONAL_SEQUENCE_RNN": slice(4, 5),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": slice(18, 20),
    "BIDIRECTIONAL_SEQUENCE_RNN": slice(4, 9, 4),
    "BIDIRECTIONAL_SEQUENCE_LSTM": slice(35, 39),
}


class Runner:
    def __init__(self, model: bytes) -> None:
        self.interpreter = Interpreter(
            model_content=model, num_threads=1, experimental_op_resolver_type=RESOLVER
        )
        self.interpreter.allocate_tensors()
        self.shapes = {d["index"]: tuple(d["shape"]) for d in self.interpreter.get_input_details()}
        self.inputs: dict[int, NDArray[Any]] = {}

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        if tensor in self.shapes:
            # Inputs wait for invoke, because a resize moves every tensor.
            self.inputs[tensor] = value
        else:
            self.interpreter.set_tensor(tensor, value)

    def invoke(self) -> None:
        shapes = {tensor: value.shape for tensor, value in self.inputs.items()}
        if not shapes.items() <= self.shapes.items():
            self.resize(shapes)
        for tensor, value in self.inputs.items():
            self.interpreter.set_tensor(tensor, value)
        self.interpreter.invoke()

    def resize(self, shapes: dict[int, tuple[int, ...]]) -> None:
        """Allocating resets the state by design, so it is put back, as a user would have to."""
        op = self.interpreter._get_op_details(0)
        states = op["inputs"][STATE_INPUTS.get(op["op_name"], slice(0))]
        saved = {tensor: self.read(tensor) for tensor in states}
        for tensor, shape in shapes.items():
            self.interpreter.resize_tensor_input(tensor, shape)
        self.interpreter.allocate_tensors()
        self.shapes |= shapes
        for tensor, value in saved.items():
            self.interpreter.set_tensor(tensor, value)

    def read(self, tensor: int) -> Any:
        return self.interpreter.get_tensor(tensor)

    def reset(self) -> None:
        self.interpreter.reset_all_variables()


def load(model: bytes) -> Runner:
    try:
        return Runner(model)
    except ValueError as error:
        if NO_KERNEL in str(error):
            raise NotImplementedError(str(error).splitlines()[0].split(". ")[0]) from error
        raise
