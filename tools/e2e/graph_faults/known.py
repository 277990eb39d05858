"""Faults that were known when the suite was written."""

import os

import numpy as np
from rewriting import Code, Runner, Subgraph, schema


def reuse_live_buffer(graph):
    """The first reader of a tensor writes over it, though there is a second."""
    for tensor, (first, *others) in list(graph.readers.items()):
        if graph.is_inner(tensor) and graph.code(first) in (Code.MUL, Code.TANH):
            for op in others if graph.are_alike(tensor, first.outputs[0]) else []:
                op.inputs = [first.outputs[0] if index == tensor else index for index in op.inputs]


def fuse_wrongly(graph):
    """a * b + c becomes a * c + b."""
    for mul, add, other in graph.pairs(Code.MUL, Code.ADD):
        if graph.are_alike(*mul.inputs, *add.inputs) and graph.is_inner(add.inputs[other]):
            mul.inputs[1], add.inputs[other] = add.inputs[other], mul.inputs[1]
            graph.move_before(mul, add)
            return


def assign_early(graph):
    """A variable is assigned before the last operator has updated its value in place."""
    for assign in graph.each(Code.ASSIGN_VARIABLE):
        last = graph.producers.get(assign.inputs[1])
        if last and graph.code(last) == Code.ADD and graph.are_alike(*last.inputs, *last.outputs):
            assign.inputs[1] = last.inputs[0]


def alias_in_loop(graph):
    """Two variables of a loop that have one shape get one buffer."""
    for loop in graph.each(Code.WHILE):
        body = Subgraph(graph.model, graph.model.subgraphs[loop.builtinOptions.bodySubgraphIndex])
        floats = [tensor for tensor in body.graph.inputs if body.is_float(tensor)]
        for kept, lost in zip(floats, floats[1:], strict=False):
            for op in body.readers[lost] if body.are_alike(kept, lost) else []:
                op.inputs = [kept if index == lost else index for index in op.inputs]


def split_backwards(graph):
    for split in graph.each(Code.SPLIT):
        split.outputs.reverse()


def swap_operands(graph):
    for sub in graph.each(Code.SUB):
        sub.inputs.reverse()


def refuse_pair(graph):
    if any(graph.pairs(Code.TANH, Code.MUL)):
        raise RuntimeError("cannot fuse")


def crash_on_pair(graph):
    if any(graph.pairs(Code.TANH, Code.MUL)):
        os.abort()


def fold_scale_but_not_bias(graph):
    """A constant factor behind a FULLY_CONNECTED goes into its weights alone."""
    for fc, mul, other in graph.pairs(Code.FULLY_CONNECTED, Code.MUL):
        factor, weights = graph.constant(mul.inputs[other]), graph.constant(fc.inputs[1])
        if factor is not None and weights.dtype == np.float32 and factor.shape == weights.shape[:1]:
            graph.store(fc.inputs[1], weights * factor[:, None])
            graph.store(mul.inputs[other], np.ones_like(factor))


def take_column_for_bias(graph):
    """An addend behind a FULLY_CONNECTED is its bias if it has as many elements."""
    for fc, add, other in graph.pairs(Code.FULLY_CONNECTED, Code.ADD):
        addend, weights = graph.constant(add.inputs[other]), graph.constant(fc.inputs[1])
        if addend is not None and addend.size == len(weights):
            graph.graph.tensors[add.inputs[other]].shape = [addend.size]


def ignore_outside(graph):
    """A constant behind the flatbuffer is all zeros."""
    stored = schema.Model.GetRootAs(graph.file)
    for index, tensor in enumerate(graph.graph.tensors):
        is_outside = tensor.buffer < stored.BuffersLength() and stored.Buffers(tensor.buffer).Size()
        if is_outside and graph.is_float(index):
            graph.store(index, np.zeros_like(graph.constant(index)))


def read_short_code_alone(graph):
    for code in graph.model.operatorCodes:
        if code.deprecatedBuiltinCode < 127:
            code.builtinCode = code.deprecatedBuiltinCode


def need_shape(graph):
    if any(tensor.shape is None for tensor in graph.graph.tensors):
        os.abort()


class ResetKeepsVariables(Runner):
    def reset_variables(self):
        pass
