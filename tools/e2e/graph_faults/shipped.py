"""More faults written without sight of the suite. Each shows in a file as converters ship it."""

import copy
import math

import numpy as np
from rewriting import Code, Subgraph, schema
from unseen import (
    _activation,
    _bias,
    _insert,
    _integers,
    _is_resizable,
    _kind,
    _like,
    _list,
    _redirect,
    _shape,
)

_SLICES = (Code.SLICE, Code.STRIDED_SLICE)


def _producer(graph, index, *codes):
    op = graph.producers.get(index)
    return op if op is not None and graph.code(op) in codes else None


def _callees(graph, code, field):
    calls = [op for op in graph.each(code) if op.builtinOptions is not None]
    callees = [graph.model.subgraphs[getattr(op.builtinOptions, field)] for op in calls]
    return [Subgraph(graph.model, callee) for callee in callees if callee.operators]


def _variable(graph, handle):
    options = getattr(graph.producers.get(handle), "builtinOptions", None)
    return (options.container, options.sharedName) if hasattr(options, "sharedName") else None


def _initial_values(graph):
    """Each variable that starts as a constant, with that constant's buffer and values."""
    for start in _callees(graph, Code.CALL_ONCE, "initSubgraphIndex"):
        for assign in start.each(Code.ASSIGN_VARIABLE):
            name, values = _variable(start, assign.inputs[0]), start.constant(assign.inputs[1])
            if name and values is not None:
                yield name, start.graph.tensors[assign.inputs[1]].buffer, values


def _quantization(graph, index):
    """Scales and zero points, both empty if there are none."""
    table = graph.graph.tensors[index].quantization
    return ([], []) if table is None else (_list(table.scale), _list(table.zeroPoint))


def share_twin_bodies(graph):
    """Loop bodies are cached by their text, which omits large constants, so twins share weights."""
    compiled = {}
    for body in _callees(graph, Code.WHILE, "bodySubgraphIndex"):
        text = [(body.code(op), _activation(op), *op.inputs, *op.outputs) for op in body.operators]
        large = []
        for index, tensor in enumerate(body.graph.tensors):
            values = body.constant(index)
            if values is not None and values.size > 16:
                large.append(tensor)
                text.append((_kind(body, index), "..."))
            else:
                text.append((_kind(body, index), None if values is None else values.tobytes()))
        for tensor, first in zip(large, compiled.setdefault(tuple(text), large), strict=True):
            tensor.buffer, tensor.quantization = first.buffer, first.quantization


def adopt_initial_buffer(graph):
    """A variable takes over the buffer of its initial value, so two that start from one are one."""
    owners, names = {}, {}
    for name, buffer, values in _initial_values(graph):
        names[name] = owners.setdefault((buffer, values.dtype, values.shape), name)
    for op in graph.each(Code.VAR_HANDLE):
        if owner := names.get(_variable(graph, op.outputs[0])):
            op.builtinOptions.container, op.builtinOptions.sharedName = owner


def quantize_state_once(graph):
    """A QUANTIZE that no input reaches is folded like one of weights, though it reads state."""
    initial = {name: values for name, _, values in _initial_values(graph)}
    for op in graph.each(Code.QUANTIZE):
        read = _producer(graph, op.inputs[0], Code.READ_VARIABLE)
        values = initial.get(_variable(graph, read.inputs[0])) if read else None
        if values is not None and values.shape == _shape(graph, op.inputs[0]):
            op.inputs[0] = _like(graph, op.inputs[0], values)


def lift_bias_over_reset(graph):
    """A fused GRU adds up both biases of the candidate: r * (R h + b) becomes r * R h + b."""
    for mul, add, _ in list(graph.pairs(Code.MUL, Code.ADD)):
        if _activation(mul) or Code.TANH not in map(graph.code, graph.readers[add.outputs[0]]):
            continue
        for place, part in enumerate(list(mul.inputs)):
            cut = _producer(graph, part, *_SLICES)
            fc = cut and _producer(graph, cut.inputs[0], Code.FULLY_CONNECTED)
            if not fc or _activation(fc) or not graph.is_float(part) or not _shape(graph, part):
                continue
            bias, begin = graph.constant(_bias(fc)), graph.constant(cut.inputs[1])
            is_gated = _producer(graph, mul.inputs[1 - place], Code.LOGISTIC)
            if bias is None or begin is None or not is_gated:
                continue
            width, product = _shape(graph, part)[-1], mul.outputs[0]
            bias = bias.ravel()[begin[-1] :][:width]
            if bias.size == width:
                lifted = _like(graph, part, bias)
                mul.inputs[place] = _insert(
                    graph, mul, Code.SUB, [part, lifted], _like(graph, part)
                )
                total = _insert(graph, add, Code.ADD, [product, lifted], _like(graph, product))
                _redirect([add], {product: total})


def negate_shared_gate(graph):
    """1 - logistic(x) becomes logistic(-x) in place; only later readers are seen to forbid it."""
    for sub in graph.each(Code.SUB):
        one, gate = graph.constant(sub.inputs[0]), sub.inputs[1]
        if one is None or one.dtype != np.float32 or one.size != 1 or one.item() != 1:
            continue
        if not _producer(graph, gate, Code.LOGISTIC) or not graph.is_inner(gate):
            continue
        *earlier, last = graph.readers[gate]
        is_plain = not _activation(sub) and _kind(graph, gate) == _kind(graph, sub.outputs[0])
        if earlier and last is sub and is_plain:
            _redirect(earlier, {gate: sub.outputs[0]})
            graph.move_before(sub, earlier[0])


def cache_zero_point_with_weights(graph):
    """Shared int8 weights are packed once, with row sums times the first user's zero point."""
    packed = {}
    for fc in graph.each(Code.FULLY_CONNECTED):
        weights, bias = graph.constant(fc.inputs[1]), graph.constant(_bias(fc))
        scale, zero = _quantization(graph, fc.inputs[0])
        if _kind(graph, fc.inputs[0])[0] != schema.TensorType.INT8 or len(zero) != 1:
            continue
        if weights is None or weights.dtype != np.int8 or (bias is None and _bias(fc) >= 0):
            continue
        if shift := int(zero[0] - packed.setdefault(fc.inputs[1], zero[0])):
            error = shift * weights.sum(axis=-1, dtype=np.int64)
            index = _integers(graph, (error if bias is None else error + bias.ravel()).astype("i4"))
            table = graph.graph.tensors[index].quantization = schema.QuantizationParametersT()
            table.scale = [scale[0] * each for each in _quantization(graph, fc.inputs[1])[0]]
            table.zeroPoint = [0] * len(table.scale)
            fc.inputs = [*fc.inputs[:2], index]


def split_without_gaps(graph):
    """Three or more like SLICEs of a tensor become one split, which closes a gap between them."""
    groups = {}
    for op in graph.each(Code.SLICE):
        begin, size = (graph.constant(index) for index in op.inputs[1:])
        if begin is None or size is None or begin.size == 0 or begin[:-1].any():
            continue
        if size[-1] > 0 and begin[-1] % size[-1] == 0:
            groups.setdefault((op.inputs[0], *size), []).append((op, begin))
    for (*_, width), members in groups.items():
        offsets = sorted({begin[-1] for _, begin in members})
        for op, begin in members if len(offsets) >= 3 and offsets[0] == 0 else []:
            moved = np.array([*begin[:-1], offsets.index(begin[-1]) * width], begin.dtype)
            op.inputs[1] = _like(graph, op.inputs[1], moved)


def reverse_before_reshape(graph):
    """A REVERSE_V2 moves above a RESHAPE that only shifts axes of size 1, and keeps its axis."""
    for reverse in graph.each(Code.REVERSE_V2):
        reshape, axis = _producer(graph, reverse.inputs[0], Code.RESHAPE), reverse.inputs[1]
        if reshape is None or graph.constant(axis) is None:
            continue
        source, moved = reshape.inputs[0], copy.copy(reshape)
        old, new = _shape(graph, source), _shape(graph, reshape.outputs[0])
        if len(old) == len(new) and [n for n in old if n != 1] == [n for n in new if n != 1]:
            flipped = _insert(graph, reverse, Code.REVERSE_V2, [source, axis], _like(graph, source))
            moved.inputs, moved.outputs = [flipped, *reshape.inputs[1:]], reverse.outputs
            graph.operators[graph.operators.index(reverse)] = moved


def free_under_views(graph):
    """Slices of a row are views, yet the row's buffer goes to the next tensor of its size."""
    if any(_is_resizable(graph, index) for index in _list(graph.graph.inputs)):
        return
    position = graph.operators.index
    for row in list(graph.producers):
        cuts = graph.readers[row]
        if not cuts or any(graph.code(op) not in _SLICES or op.inputs[0] != row for op in cuts):
            continue
        if not graph.is_inner(row) or math.prod(_shape(graph, row)[:-1]) != 1:
            continue
        later = [t for op in graph.operators[max(map(position, cuts)) + 1 :] for t in op.outputs]
        heirs = [t for t in later if graph.is_inner(t) and _kind(graph, t) == _kind(graph, row)]
        for cut in cuts if heirs else []:
            first = min(graph.readers[cut.outputs[0]], key=position, default=None)
            is_late = first and position(first) > position(graph.producers[heirs[0]])
            if is_late and graph.is_inner(cut.outputs[0]):
                cut.inputs[0] = heirs[0]
                graph.readers[heirs[0]].append(cut)
                graph.move_before(cut, first)


def view_swapped_state(graph):
    """A loop swaps two buffers for a state; a result that is a RESHAPE of it views the old one."""
    for body in _callees(graph, Code.WHILE, "bodySubgraphIndex"):
        before = dict(zip(_list(body.graph.outputs), _list(body.graph.inputs), strict=False))
        for op in body.each(Code.RESHAPE):
            state = op.inputs[0]
            is_carried = state in before and _kind(body, state) == _kind(body, before[state])
            if is_carried and state in body.producers and op.outputs[0] in before:
                op.inputs[0] = before[state]
