"""Rewrites that are right, and operators that a runtime may lack."""

import numpy as np
from rewriting import Code


def has_activation(op):
    return op.builtinOptions is not None and op.builtinOptions.fusedActivationFunction != 0


def reassociate(graph):
    """(a + b) + c becomes (a + c) + b, which is right but rounds otherwise."""
    for first, second, other in graph.pairs(Code.ADD, Code.ADD):
        is_plain = graph.is_float(first.outputs[0]) and not has_activation(first)
        if is_plain and graph.are_alike(first.inputs[0], first.outputs[0]):
            first.inputs[1], second.inputs[other] = second.inputs[other], first.inputs[1]
            graph.move_before(first, second)


def fold_scale(graph):
    """A constant factor behind a FULLY_CONNECTED goes into its weights and its bias."""
    for fc, mul, other in graph.pairs(Code.FULLY_CONNECTED, Code.MUL):
        factor, weights = graph.constant(mul.inputs[other]), graph.constant(fc.inputs[1])
        if factor is None or weights.dtype != np.float32 or factor.shape != weights.shape[:1]:
            continue
        if not has_activation(fc) and fc.inputs[2] >= 0 and len(graph.readers[fc.inputs[1]]) == 1:
            graph.store(fc.inputs[1], weights * factor[:, None])
            graph.store(fc.inputs[2], graph.constant(fc.inputs[2]) * factor)
            graph.store(mul.inputs[other], np.ones_like(factor))


def lack_gather(graph):
    if graph.each(Code.GATHER):
        raise RuntimeError("no kernel for GATHER")


def lack_while(graph):
    if graph.each(Code.WHILE):
        raise RuntimeError("no kernel for WHILE")
