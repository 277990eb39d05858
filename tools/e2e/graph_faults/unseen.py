"""Faults that were written without sight of the suite."""

import copy

import numpy as np
from ai_edge_litert.tools import flatbuffer_utils
from rewriting import Code, Runner, Subgraph, schema

_ARITHMETIC = (Code.ADD, Code.SUB, Code.MUL)
_OPTIONS = {
    Code.ADD: (schema.BuiltinOptions.AddOptions, schema.AddOptionsT),
    Code.SUB: (schema.BuiltinOptions.SubOptions, schema.SubOptionsT),
    Code.MUL: (schema.BuiltinOptions.MulOptions, schema.MulOptionsT),
    Code.FULLY_CONNECTED: (
        schema.BuiltinOptions.FullyConnectedOptions,
        schema.FullyConnectedOptionsT,
    ),
}


def _list(vector):
    return [] if vector is None else list(vector)


def _shape(graph, index):
    return tuple(_list(graph.graph.tensors[index].shape))


def _kind(graph, index):
    return graph.graph.tensors[index].type, _shape(graph, index)


def _is_resizable(graph, index):
    return -1 in _list(graph.graph.tensors[index].shapeSignature)


def _activation(op):
    return getattr(op.builtinOptions, "fusedActivationFunction", 0)


def _bias(fc):
    return fc.inputs[2] if len(fc.inputs) > 2 else -1


def _append(graph, tensor, values):
    graph.graph.tensors.append(tensor)
    index = len(graph.graph.tensors) - 1
    if values is not None:
        tensor.shape = list(values.shape)
        graph.store(index, values)
    return index


def _like(graph, index, values=None):
    """A new tensor with the type and quantization of another."""
    tensor = copy.copy(graph.graph.tensors[index])
    tensor.buffer, tensor.shapeSignature = 0, None
    return _append(graph, tensor, values)


def _integers(graph, values=None):
    tensor = schema.TensorT()
    tensor.type, tensor.shape = schema.TensorType.INT32, []
    return _append(graph, tensor, None if values is None else np.array(values, np.int32))


def _insert(graph, before, code, inputs, output):
    entry, op = schema.OperatorCodeT(), schema.OperatorT()
    entry.builtinCode, entry.deprecatedBuiltinCode = code, min(code, 127)
    op.opcodeIndex, op.inputs, op.outputs = len(graph.model.operatorCodes), inputs, [output]
    if code == Code.SHAPE:
        op.builtinOptionsType = schema.BuiltinOptions.ShapeOptions
        op.builtinOptions = schema.ShapeOptionsT()
        op.builtinOptions.outType = schema.TensorType.INT32
    graph.model.operatorCodes.append(entry)
    graph.operators.insert(graph.operators.index(before), op)
    return output


def _redirect(operators, replacements):
    for op in operators:
        op.inputs = [replacements.get(index, index) for index in op.inputs]


def _parse(file):
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(file))
    return Subgraph(model, model.subgraphs[0])


def _serialize(graph):
    return bytes(flatbuffer_utils.convert_object_to_bytearray(graph.model))


def fold_addend_under_clamp(graph):
    """A constant addend goes into a FULLY_CONNECTED's bias, though an activation lies between."""
    for fc, add, other in list(graph.pairs(Code.FULLY_CONNECTED, Code.ADD)):
        addend, bias = graph.constant(add.inputs[other]), graph.constant(_bias(fc))
        if not _activation(fc) or addend is None or addend.dtype != np.float32:
            continue
        if addend.shape != _shape(graph, fc.inputs[1])[:1] or (bias is None and _bias(fc) >= 0):
            continue
        total = addend if bias is None else addend + bias.ravel()
        fc.inputs = [*fc.inputs[:2], _like(graph, add.inputs[other], total)]
        add.inputs[other] = _like(graph, add.inputs[other], np.zeros_like(addend))


def blend_by_position(graph):
    """z * a + (1 - z) * b is fused, and a and b change places if the sum is written in reverse."""
    for sub, first, other in list(graph.pairs(Code.SUB, Code.MUL)):
        one, gate = graph.constant(sub.inputs[0]), sub.inputs[1]
        if one is None or one.dtype != np.float32 or not np.all(one == 1):
            continue
        for add in graph.readers[first.outputs[0]]:
            if graph.code(add) != Code.ADD or add.inputs[0] != first.outputs[0]:
                continue
            second = graph.producers.get(add.inputs[1])
            if not second or graph.code(second) != Code.MUL or gate not in second.inputs:
                continue
            place = 1 - second.inputs.index(gate)
            a, b = second.inputs[place], first.inputs[other]
            is_private = all(graph.is_inner(t) and len(graph.readers[t]) == 1 for t in add.inputs)
            is_plain = not any(map(_activation, (sub, first, second)))
            if is_private and is_plain and _kind(graph, a) == _kind(graph, b):
                first.inputs[other], second.inputs[place] = a, b
                graph.move_before(first, add)
                graph.move_before(second, add)


def pool_constants_by_bytes(graph):
    """Quantized constant operands with the same codes become one, whatever their scales."""
    pool = {}
    for op in graph.each(*_ARITHMETIC):
        for place, index in enumerate(op.inputs):
            values = graph.constant(index)
            if values is not None and values.dtype in (np.int8, np.int16):
                op.inputs[place] = pool.setdefault((_kind(graph, index), values.tobytes()), index)


def cache_bias_with_weights(graph):
    """Weights are packed with their bias and cached by the weights, so the first bias stays."""
    packed = {}
    for fc in graph.each(Code.FULLY_CONNECTED):
        bias = graph.constant(_bias(fc))
        if bias is not None and graph.constant(fc.inputs[1]) is not None:
            first = packed.setdefault((fc.inputs[1], _kind(graph, _bias(fc))), bias)
            if not np.array_equal(first, bias):
                fc.inputs[2] = _like(graph, _bias(fc), first)


def cancel_round_trip(graph):
    """QUANTIZE and then DEQUANTIZE are dropped as inverses, and their saturation with them."""
    for quantize, dequantize, _ in list(graph.pairs(Code.QUANTIZE, Code.DEQUANTIZE)):
        source, result = quantize.inputs[0], dequantize.outputs[0]
        if graph.is_float(source) and graph.is_inner(result):
            _redirect(graph.readers[result], {result: source})


def drop_square_transpose(graph):
    """A TRANSPOSE that keeps the shape, as when batch equals time, is removed as doing nothing."""
    for op in graph.each(Code.TRANSPOSE):
        source, order = op.inputs[0], graph.constant(op.inputs[1])
        shape = _shape(graph, source)
        if order is None or order.shape != (len(shape),) or _is_resizable(graph, source):
            continue
        if graph.is_inner(op.outputs[0]) and tuple(shape[axis] for axis in order) == shape:
            op.inputs[1] = _integers(graph, range(len(shape)))


def freeze_broadcast(graph):
    """A constant of one row needs no broadcast at batch 1; in a larger batch, zeros follow it."""
    if not any(_is_resizable(graph, index) for index in _list(graph.graph.inputs)):
        return
    for op in graph.each(*_ARITHMETIC):
        is_constant = [graph.constant(index) is not None for index in op.inputs]
        if is_constant.count(True) != 1:
            continue
        place = is_constant.index(True)
        row, other = op.inputs[place], op.inputs[1 - place]
        shape = _shape(graph, row)
        if not 2 <= len(shape) <= 4 or shape[0] != 1 or shape != _shape(graph, other):
            continue
        behind_batch = [[0, 1]] + [[0, 0]] * (len(shape) - 1)
        padding = _insert(graph, op, Code.SHAPE, [other], _integers(graph))
        for code, operand in (
            (Code.SUB, shape),
            (Code.MAXIMUM, [0]),
            (Code.RESHAPE, [len(shape), 1]),
            (Code.MUL, behind_batch),
        ):
            inputs = [padding, _integers(graph, operand)]
            padding = _insert(graph, op, code, inputs, _integers(graph))
        op.inputs[place] = _insert(graph, op, Code.PAD, [row, padding], _like(graph, row))


def inherit_absent_options(graph):
    """An operator with no options table keeps the activation of the last one that was parsed."""
    last = 0
    for op in graph.each(*_OPTIONS):
        if op.builtinOptions is not None:
            last = _activation(op)
        elif last:
            op.builtinOptionsType, options = _OPTIONS[graph.code(op)]
            op.builtinOptions = options()
            op.builtinOptions.fusedActivationFunction = last
            if hasattr(op.builtinOptions, "potScaleInt16"):
                op.builtinOptions.potScaleInt16 = False


def look_up_by_name(graph):
    """Constants are kept by name, so of two with one name, type and shape the first is used."""
    named = {}
    for index, tensor in enumerate(graph.graph.tensors or []):
        if tensor.name and graph.constant(index) is not None:
            first = named.setdefault((tensor.name, _kind(graph, index)), tensor)
            tensor.buffer = first.buffer


def bind_inputs_in_tensor_order(graph):
    """Inputs of one type and shape are bound in the order of the tensors, not as listed."""
    groups = {}
    for index in _list(graph.graph.inputs):
        groups.setdefault(_kind(graph, index), []).append(index)
    for listed in groups.values():
        _redirect(graph.operators, dict(zip(sorted(listed), listed, strict=True)))


class ResetSkipsInitializer(Runner):
    """A reset fills the variables with zero bytes, not with their initial values."""

    def __init__(self, model):
        super().__init__(model)
        self.file = bytes(model)

    def reset_variables(self):
        main = _parse(self.file)
        for call in main.each(Code.CALL_ONCE):
            number = getattr(call.builtinOptions, "initSubgraphIndex", 0)
            graph = Subgraph(main.model, main.model.subgraphs[number])
            for assign in graph.each(Code.ASSIGN_VARIABLE):
                if (values := graph.constant(assign.inputs[1])) is not None:
                    assign.inputs[1] = _like(graph, assign.inputs[1], np.zeros_like(values))
        super().__init__(_serialize(main))


class LoopOverwritesStart(Runner):
    """A loop works in place on a constant that it alone reads; the next call starts from there."""

    def __init__(self, model):
        graph, starts, self.ends = _parse(model), {}, {}
        for loop in graph.each(Code.WHILE):
            for place, (start, end) in enumerate(zip(loop.inputs, loop.outputs, strict=False)):
                values = graph.constant(start)
                if values is not None and graph.is_float(start) and len(graph.readers[start]) == 1:
                    fed = loop.inputs[place] = _like(graph, start)
                    starts[fed], self.ends[fed] = values, end
                    graph.graph.inputs = [*_list(graph.graph.inputs), fed]
                    if end not in graph.graph.outputs:
                        graph.graph.outputs = [*graph.graph.outputs, end]
        super().__init__(_serialize(graph) if starts else model)
        self.inputs |= starts

    def invoke(self):
        super().invoke()
        for start, end in self.ends.items():
            if (value := self.read(end)).shape == self.shapes[start]:
                self.inputs[start] = value
