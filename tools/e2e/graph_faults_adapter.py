"""LiteRT's reference kernels behind a graph compiler with the fault that $FAULT names.

A fault is a rewrite. Like a memory planner or a fusion, it spares a graph's outputs.
"""

import os
from collections import defaultdict

from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from ai_edge_litert.tools import flatbuffer_utils

FAULT = os.environ["FAULT"]
SCOPE = "add; lstm; fc; mul; sub; logistic; tanh; quantize; dequantize"
SCOPE += "" if FAULT == "no-graphs" else "; graph"
FORK_SAFE = True
Code = schema.BuiltinOperator


class Subgraph:
    def __init__(self, model, graph):
        self.model, self.graph, self.operators = model, graph, graph.operators
        self.readers, self.producers = defaultdict(list), {}
        for op in graph.operators:
            op.inputs, op.outputs = ([] if s is None else list(s) for s in (op.inputs, op.outputs))
            self.producers |= dict.fromkeys(op.outputs, op)
            for tensor in op.inputs:
                self.readers[tensor].append(op)

    def code(self, op):
        code = self.model.operatorCodes[op.opcodeIndex]
        return max(code.builtinCode, code.deprecatedBuiltinCode)

    def each(self, *codes):
        return [op for op in self.operators if self.code(op) in codes]

    def is_inner(self, tensor):
        return tensor in self.producers and tensor not in self.graph.outputs

    def are_alike(self, *indices):
        tensors = [self.graph.tensors[index] for index in indices]
        return len({(tensor.type, tuple(tensor.shape)) for tensor in tensors}) == 1

    def is_float(self, tensor):
        return self.graph.tensors[tensor].type == schema.TensorType.FLOAT32

    def pairs(self, first, second):
        """Two operators, where only the second reads the first, and its other operand's place."""
        for op in self.each(first):
            readers = self.readers[op.outputs[0]]
            if (
                self.is_inner(op.outputs[0])
                and len(readers) == 1
                and self.code(readers[0]) == second
            ):
                yield op, readers[0], 1 - readers[0].inputs.index(op.outputs[0])

    def move_before(self, op, later):
        self.operators.remove(op)
        self.operators.insert(self.operators.index(later), op)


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


def reassociate(graph):
    """(a + b) + c becomes (a + c) + b, which is right but rounds otherwise."""
    for first, second, other in graph.pairs(Code.ADD, Code.ADD):
        if graph.is_float(first.outputs[0]) and graph.are_alike(first.inputs[0], first.outputs[0]):
            first.inputs[1], second.inputs[other] = second.inputs[other], first.inputs[1]
            graph.move_before(first, second)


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


def lack_gather(graph):
    if graph.each(Code.GATHER):
        raise RuntimeError("no kernel for GATHER")


def lack_while(graph):
    if graph.each(Code.WHILE):
        raise RuntimeError("no kernel for WHILE")


def refuse_pair(graph):
    if any(graph.pairs(Code.TANH, Code.MUL)):
        raise RuntimeError("cannot fuse")


def crash_on_pair(graph):
    if any(graph.pairs(Code.TANH, Code.MUL)):
        os.abort()


class Runner:
    def __init__(self, model):
        self.interpreter = Interpreter(
            model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        self.interpreter.allocate_tensors()
        self.write, self.read = self.interpreter.set_tensor, self.interpreter.get_tensor
        self.invoke, self.reset = self.interpreter.invoke, self.interpreter.reset_all_variables


def load(file):
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(file))
    for graph in model.subgraphs if FAULT not in ("none", "no-graphs") else []:
        globals()[FAULT.replace("-", "_")](Subgraph(model, graph))
    return Runner(bytes(flatbuffer_utils.convert_object_to_bytearray(model)))
