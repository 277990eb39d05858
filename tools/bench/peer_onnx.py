"""ONNX Runtime's LSTM. It has no cell clip, so it does slightly less work than ours."""

from typing import Any

import numpy as np
import onnxruntime  # type: ignore
from onnx import TensorProto, helper, numpy_helper  # type: ignore
from peer import BIAS, Array, Lstm, R, Runner, W, seven_bit_scales

GATE_ORDER = (0, 3, 1, 2)


def bound_node(
    node: Any, constants: dict[str, Array], inputs: dict[str, Array], outputs: dict[str, Array]
) -> Runner:
    """Runs one node on buffers that are bound beforehand, so that a call copies nothing."""

    def describe(arrays: dict[str, Array]) -> list[Any]:
        return [
            helper.make_tensor_value_info(n, TensorProto.FLOAT, a.shape) for n, a in arrays.items()
        ]

    weights = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph([node], "bench", describe(inputs), describe(outputs), weights)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    binding = session.io_binding()
    for name, array in inputs.items():
        binding.bind_cpu_input(name, array)
    for name, array in outputs.items():
        binding.bind_ortvalue_output(name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    # The closures keep the bound arrays alive.
    return Runner(
        onnxruntime.__version__,
        lambda: session.run_with_iobinding(binding),
        lambda: (inputs | outputs)["y"][:, 0],
    )


def onnx_lstm(lstm: Lstm) -> Runner:
    steps, batch, _ = lstm.x.shape
    directions, cells = lstm.directions, lstm.cells
    w, r, bias = (
        lstm.stack(p, GATE_ORDER).reshape(directions, 4 * cells, -1) for p in (W, R, BIAS)
    )
    constants = {"w": w, "r": r, "bias": np.hstack([bias, np.zeros_like(bias)])[..., 0]}
    names = ["x", "w", "r", "bias", "", "h", "c"]
    operator, domain = "LSTM", ""
    if lstm.has_byte_weights:
        operator, domain = "DynamicQuantizeLSTM", "com.microsoft"
        names += ["", "w_scale", "w_zero", "r_scale", "r_zero"]
        for name in "w", "r":
            scale = seven_bit_scales(constants[name], axis=(0, 1, 2))
            constants[name] = np.rint(constants[name].transpose(0, 2, 1) / scale).astype(np.int8)
            constants[f"{name}_scale"] = np.full(directions, scale, np.float32)
            constants[f"{name}_zero"] = np.zeros(directions, np.int8)
    h, c, last_h, last_c = np.zeros((4, directions, batch, cells), np.float32)
    y = np.zeros((steps, directions, batch, cells), np.float32)
    outputs = {"y": y, "last_h": last_h, "last_c": last_c}
    node = helper.make_node(
        operator,
        names,
        list(outputs),
        domain=domain,
        hidden_size=cells,
        direction="forward" if directions == 1 else "bidirectional",
    )
    return bound_node(node, constants, {"x": lstm.x, "h": h, "c": c}, outputs)
