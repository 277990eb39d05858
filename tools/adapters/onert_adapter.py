"""Samsung ONE's runtime with its cpu backend. It gets one operator as a .circle file."""

import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from graph import Graph
from numpy.typing import NDArray
from onert.native import libnnfw_api_pybind as api  # type: ignore

IDENTITY = {"name": "onert", "version": version("onert")}
# It has kernels for nothing else. Its LSTM writes no state back, so none can be carried.
SCOPE = """
    add float32|int32|int64|int8|uint8 rank<=6 act!=tanh act!=sign_bit;
    lstm float !diagonal !flat_state !carry !resize act!=sign_bit;
    mul|sub float32|int32|int8|uint8 rank<=6 act!=tanh act!=sign_bit;
    fc float|hybrid|uint8 x_rank>1 !unknown|!empty !fed_weights act!=tanh act!=sign_bit;
    logistic|tanh float32|uint8 rank<=6;
    quantize uint8|int16 from=float32 rank<=6; quantize uint8 from=int8 rank<=6;
    quantize int8 from=uint8 rank<=6; dequantize !float16 rank<=6;
    graph state!=variables state!=codes form!=loop|!unknown
"""
FORK_SAFE = True
# It loads only named files. This process outlives a fork that crashes, and removes them.
FOLDER = tempfile.TemporaryDirectory()


def resize(session: Any, shapes: list[tuple[int, ...]]) -> None:
    for position, shape in enumerate(shapes):
        info = session.input_tensorinfo(position)
        if tuple(info.dims) != shape:
            info.dims = list(shape)
            session.set_input_tensorinfo(position, info)


def prepare(model: bytes, shapes: list[tuple[int, ...]]) -> Any:
    file = Path(FOLDER.name, "model.circle" if model[4:8] == b"CIR0" else "model.tflite")
    file.write_bytes(model)
    try:
        session = api.infer.nnfw_session(str(file), "cpu")
    finally:
        file.unlink()
    resize(session, shapes)
    session.set_prepare_config(api.prepare_config.ENABLE_INTERNAL_OUTPUT_ALLOC)
    session.prepare()
    return session


class Runner:
    def __init__(self, model: bytes) -> None:
        self.graph = Graph(model)
        self.tensors: dict[int, NDArray[Any]] = {}  # onert reads them where they lie
        self.model: bytes | None = None  # the session's

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        self.tensors[tensor] = value

    def invoke(self) -> None:
        model, inputs = self.graph.taking(self.tensors)
        shapes = [self.tensors[tensor].shape for tensor in inputs]
        if model != self.model:
            self.model, self.session = model, prepare(model, shapes)
        resize(self.session, shapes)
        for position, tensor in enumerate(inputs):
            self.session.set_input(position, self.tensors[tensor])
        self.session.run()

    def read(self, tensor: int) -> Any:
        if tensor in self.graph.states:
            raise NotImplementedError
        if tensor in self.graph.outputs:
            return self.session.get_output(self.graph.outputs.index(tensor))
        return self.tensors[tensor]

    def reset(self) -> None:
        for state in self.graph.states:
            self.tensors.pop(state, None)


def load(model: bytes) -> Runner:
    return Runner(model)


def infer(model: bytes) -> tuple[list[int], Any]:
    Graph(model).require_static_shapes()
    info = prepare(model, []).output_tensorinfo(0)
    return info.dims, info.dtype
