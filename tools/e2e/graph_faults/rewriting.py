"""What the faults are written with."""

from collections import defaultdict

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

Code = schema.BuiltinOperator
DTYPES = {0: "f4", 2: "i4", 4: "i8", 7: "i2", 9: "i1"}


class Subgraph:
    def __init__(self, model, graph, file=b""):
        self.model, self.graph, self.operators, self.file = model, graph, graph.operators, file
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

    def constant(self, index):
        """Its values, or None."""
        tensor = self.graph.tensors[index]
        data = self.model.buffers[tensor.buffer].data if index >= 0 else None
        if data is None or len(data) == 0 or tensor.type not in DTYPES:
            return None
        shape = () if tensor.shape is None else tensor.shape
        return np.frombuffer(bytes(data), DTYPES[tensor.type]).reshape(shape)

    def store(self, index, values):
        """Gives the tensor a buffer of its own."""
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(np.ascontiguousarray(values).tobytes(), np.uint8)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(buffer)


class Runner:
    def __init__(self, model):
        self.interpreter = Interpreter(
            model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        self.interpreter.allocate_tensors()
        self.shapes = {d["index"]: tuple(d["shape"]) for d in self.interpreter.get_input_details()}
        self.inputs = {}

    def write(self, tensor, value):
        if tensor in self.shapes:
            self.inputs[tensor] = value
        else:
            self.interpreter.set_tensor(tensor, value)

    def invoke(self):
        if resized := {t: v.shape for t, v in self.inputs.items() if v.shape != self.shapes[t]}:
            for tensor, shape in resized.items():
                self.interpreter.resize_tensor_input(tensor, shape)
            self.interpreter.allocate_tensors()
            self.shapes |= resized
        for tensor, value in self.inputs.items():
            self.interpreter.set_tensor(tensor, value)
        self.interpreter.invoke()

    def read(self, tensor):
        details = self.interpreter._get_tensor_details(tensor, 0)
        if 0 in details["shape"]:
            return np.empty(details["shape"], details["dtype"])
        return self.interpreter.get_tensor(tensor)

    def reset(self):
        self.interpreter.reset_all_variables()
