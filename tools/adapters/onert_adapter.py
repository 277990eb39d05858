"""Samsung ONE's runtime with its cpu backend. The model is a .circle file."""

import tempfile
from importlib.metadata import version
from typing import Any

from graph import Graph
from numpy.typing import NDArray
from onert.native import libnnfw_api_pybind as api  # type: ignore

IDENTITY = {"name": "onert", "version": version("onert")}


def prepare(model: bytes) -> Any:
    with tempfile.NamedTemporaryFile(suffix=".circle") as file:
        file.write(model)
        file.flush()
        session = api.infer.nnfw_session(file.name, "cpu")
    session.set_prepare_config(api.prepare_config.ENABLE_INTERNAL_OUTPUT_ALLOC)
    session.prepare()
    return session


class Runner:
    def __init__(self, model: bytes) -> None:
        self.graph = Graph(model)
        self.session = prepare(model)
        self.inputs: dict[int, NDArray[Any]] = {}  # onert reads them where they lie

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        if tensor not in self.graph.inputs:
            raise NotImplementedError("onert cannot be given a state")
        self.inputs[tensor] = value

    def invoke(self) -> None:
        for position, tensor in enumerate(self.graph.inputs):
            value = self.inputs[tensor]
            info = self.session.input_tensorinfo(position)
            if tuple(info.dims) != value.shape:
                info.dims = list(value.shape)
                self.session.set_input_tensorinfo(position, info)
            self.session.set_input(position, value)
        self.session.run()

    def read(self, tensor: int) -> Any:
        if tensor in self.graph.states:
            raise NotImplementedError
        return self.session.get_output(0) if tensor == self.graph.output else self.inputs[tensor]

    def reset(self) -> None:
        self.session = prepare(self.graph.model)  # it has no other way


def load(model: bytes) -> Runner:
    return Runner(model)


def infer(model: bytes) -> tuple[list[int], Any]:
    Graph(model).require_static_shapes()
    info = prepare(model).output_tensorinfo(0)
    return info.dims, info.dtype
