"""oneDNN's LSTM, through its C API. It has no cell clip, and its int8 LSTM has float gates."""

import ctypes
from ctypes import c_float, c_int, c_int64, c_void_p
from functools import cache

import numpy as np
from peer import BIAS, Array, Lstm, R, Runner, W, X, Y, seven_bit_scales

# From dnnl_types.h.
CPU = IN_ORDER = ANY_LAYOUT = 1
TYPES = {"float32": 3, "int8": 5, "uint8": 6}
INFERENCE, FORWARD, BOTH_WAYS = 96, 1, 3
QUERY_ARGUMENT = 255
BY_GATE_AND_CELL = 0b11000
SRC, SRC_H, SRC_C, DST, DST_H, DST_C = 1, 2, 3, 17, 18, 19
WEIGHTS_W, WEIGHTS_R, WEIGHTS_BIAS = 33, 34, 41

GATE_ORDER = (0, 1, 2, 3)


class Argument(ctypes.Structure):
    _fields_ = (("index", c_int), ("memory", c_void_p))


@cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL("libdnnl.so.3")


def call(function: str, *arguments: object) -> None:
    if status := getattr(library(), f"dnnl_{function}")(*arguments):
        raise RuntimeError(f"dnnl_{function} gave status {status}")


def create(function: str, *arguments: object) -> c_void_p:
    handle = c_void_p()
    call(function, ctypes.byref(handle), *arguments)
    return handle


def dimensions(sizes: tuple[int, ...]) -> ctypes.Array[c_int64]:
    return (c_int64 * len(sizes))(*sizes)


def described(array: Array) -> c_void_p:
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return create(
        "memory_desc_create_with_strides",
        array.ndim,
        dimensions(array.shape),
        TYPES[array.dtype.name],
        dimensions(strides),
    )


def dense(array: Array) -> Array:
    """A copy whose strides are row-major even where a size is 1."""
    return array.flatten().reshape(array.shape)


class Primitive:
    """It owns the arrays that its arguments point to."""

    def __init__(self, engine: c_void_p, description: c_void_p) -> None:
        self.engine, self.description = engine, description
        self.primitive = create("primitive_create", description)
        self.stream = create("stream_create", engine, IN_ORDER)
        self.arrays: list[Array] = []
        self.arguments = (Argument * 9)()

    def layout(self, index: int) -> c_void_p:
        query = library().dnnl_primitive_desc_query_md
        query.restype = c_void_p
        return c_void_p(query(self.description, QUERY_ARGUMENT, index))

    def bind(self, index: int, array: Array) -> None:
        address = c_void_p(array.ctypes.data)
        memory = create("memory_create", self.layout(index), self.engine, address)
        self.arguments[len(self.arrays)] = Argument(index, memory)
        self.arrays.append(array)

    def bind_packed(self, index: int, weights: Array, attributes: c_void_p) -> None:
        """Converts the weights once, to the type and layout that the primitive has chosen."""
        layout, engine = self.layout(index), self.engine
        ends = described(weights), engine, layout, engine
        reorder = Primitive(engine, create("reorder_primitive_desc_create", *ends, attributes))
        size = library().dnnl_memory_desc_get_size(layout)
        space = np.zeros(size + 4096, np.uint8)
        packed = space[-space.ctypes.data % 4096 :]
        reorder.bind(SRC, weights)
        reorder.bind(DST, packed)
        reorder.run()
        self.bind(index, packed)

    def run(self) -> None:
        call("primitive_execute", self.primitive, self.stream, len(self.arrays), self.arguments)


def onednn_lstm(lstm: Lstm) -> Runner:
    steps, batch, _ = lstm.x.shape
    directions, cells = lstm.directions, lstm.cells
    w, r = (dense(lstm.stack(p, GATE_ORDER).transpose(0, 3, 1, 2)[None]) for p in (W, R))
    bias = dense(lstm.stack(BIAS, GATE_ORDER)[None])
    x = dense(lstm.x)
    c, last_c = np.zeros((2, 1, directions, batch, cells), np.float32)
    h: Array = np.zeros_like(c)
    attributes = create("primitive_attr_create")
    if lstm.is_integer:
        # x must share the quantization of h. It keeps its codes, and W and the bias make up for it.
        (x_scale, h_scale), (x_zero, h_zero) = lstm.scales[[X, Y]], lstm.zero_points[[X, Y]]
        bias += w.sum(axis=2) * x_scale * (h_zero - x_zero)
        w *= x_scale / h_scale
        x = np.rint(x / x_scale + x_zero + 128).astype(np.uint8)
        h = np.full(c.shape, h_zero + 128, np.uint8)
        data = c_float(1 / h_scale), c_float(h_zero + 128)
        call("primitive_attr_set_rnn_data_qparams", attributes, *data)
        inverses = 1 / seven_bit_scales(np.concatenate([w, r], axis=2), axis=(0, 1, 2))
        scales = c_int64(inverses.size), BY_GATE_AND_CELL, c_void_p(inverses.ctypes.data)
        call("primitive_attr_set_rnn_weights_qparams", attributes, *scales)
    y, last_h = np.zeros((steps, batch, directions * cells), x.dtype), np.zeros_like(h)

    def in_any_layout(weights: Array) -> c_void_p:
        kind = TYPES["int8" if lstm.is_integer else "float32"]
        shape = dimensions(weights.shape)
        return create("memory_desc_create_with_tag", weights.ndim, shape, kind, ANY_LAYOUT)

    engine = create("engine_create", CPU, c_int64(0))
    description = create(
        "lstm_forward_primitive_desc_create",
        engine,
        INFERENCE,
        FORWARD if directions == 1 else BOTH_WAYS,
        *map(described, (x, h, c)),
        *map(in_any_layout, (w, r)),
        None,  # peephole
        None,  # projection
        *map(described, (bias, y, last_h, last_c)),
        0,
        attributes,
    )
    primitive = Primitive(engine, description)
    arrays = {SRC: x, SRC_H: h, SRC_C: c, WEIGHTS_BIAS: bias, DST: y, DST_H: last_h, DST_C: last_c}
    for index, array in arrays.items():
        primitive.bind(index, array)
    primitive.bind_packed(WEIGHTS_W, w, attributes)
    primitive.bind_packed(WEIGHTS_R, r, attributes)

    library().dnnl_version.restype = ctypes.POINTER(c_int)
    version = ".".join(map(str, library().dnnl_version()[:3]))
    return Runner(version, primitive.run, lambda: y - 128.0 if lstm.is_integer else y[..., :cells])
