"""Writes models that no sample stands for. Usage: make_graphs.py NAME, which makes NAME.tflite."""

import sys

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

TYPES = {"float32": 0, "int32": 2, "bool": 6}
random = np.random.default_rng(1)
model = schema.ModelT(version=3, buffers=[schema.BufferT()], operatorCodes=[], subgraphs=[])


class Graph(schema.SubGraphT):
    def __init__(self):
        super().__init__(tensors=[], operators=[], inputs=[], outputs=[])
        self.index = len(model.subgraphs)
        model.subgraphs.append(self)

    def tensor(self, shape=(), dtype="float32", buffer=0):
        name = f"t{len(self.tensors)}"
        self.tensors.append(schema.TensorT(list(shape), TYPES[dtype], buffer, name))
        return len(self.tensors) - 1

    def input(self, shape, dtype="float32"):
        self.inputs.append(self.tensor(shape, dtype))
        return self.inputs[-1]

    def constant(self, value, dtype="int32"):
        array = np.array(value, dtype)
        model.buffers.append(schema.BufferT(data=np.frombuffer(array.tobytes(), np.uint8)))
        return self.tensor(array.shape, dtype, len(model.buffers) - 1)

    def op(self, name, inputs, options=None, outputs=None):
        code = getattr(schema.BuiltinOperator, name)
        version = 2 if name == "BROADCAST_TO" else 1
        model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), None, version, code))
        op = schema.OperatorT(len(model.operatorCodes) - 1, inputs, outputs or [self.tensor()])
        if options:
            op.builtinOptions = options
            op.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        self.operators.append(op)
        return op.outputs[0]


def movements():
    """Each operator that moves data, on random shapes and options."""
    graph = Graph()
    for _ in range(40):
        shape = random.integers(2, 5, random.integers(1, 5))
        rank, constant = len(shape), graph.constant
        x, y = graph.input(shape), graph.input(shape)
        axis = int(random.integers(-rank, rank))
        size = int(shape[axis])

        def several(count):
            return [graph.tensor() for _ in range(count)]

        begin = random.integers(0, shape)
        steps = random.choice([-2, -1, 1, 1, 2], rank)
        masks = [int(mask) for mask in random.integers(0, 1 << rank, 3)]
        shrinks = [masks[2] >> at & 1 for at in range(rank)]
        ends = [constant(begin - shape * random.integers(0, 2, rank))]
        ends += [constant(random.integers(-6, 7, rank)), constant(np.where(shrinks, 1, steps))]
        graph.op(
            "STRIDED_SLICE", [x, *ends], schema.StridedSliceOptionsT(*masks[:2], 0, 0, masks[2])
        )
        spread = [constant([0, 0, 1]), constant([0, 0, 3]), constant([1, 1, 1])]
        if rank > 1:
            graph.op("STRIDED_SLICE", [x, *spread], schema.StridedSliceOptionsT(0, 0, 2, 1, 0))
        sizes = np.where(random.integers(0, 2, rank), -1, random.integers(1, shape - begin + 1))
        part = graph.op("SLICE", [x, constant(begin), constant(sizes)])
        graph.op("DYNAMIC_UPDATE_SLICE", [y, part, constant(random.integers(-1, 5, rank))])
        graph.op("TRANSPOSE", [x, constant(random.permutation(rank))])
        graph.op("REVERSE_V2", [x, constant([axis])])
        graph.op("RESHAPE", [x, constant([size, -1])])
        graph.op("RESHAPE", [x], schema.ReshapeOptionsT([-1, size]))
        wider = graph.op("EXPAND_DIMS", [x, constant(axis)])
        graph.op("SQUEEZE", [wider], schema.SqueezeOptionsT([axis] if size % 2 else []))
        graph.op(
            "GATHER",
            [x, constant(random.integers(0, size, shape[:2]))],
            schema.GatherOptionsT(axis),
        )
        graph.op("SPLIT", [constant(axis), x], schema.SplitOptionsT(size), several(size))
        graph.op(
            "SPLIT_V", [x, constant([-1, 1]), constant(axis)], schema.SplitVOptionsT(2), several(2)
        )
        graph.op("UNPACK", [x], schema.UnpackOptionsT(size, axis), several(size))
        graph.op("PACK", [x, y, x], schema.PackOptionsT(3, axis))
        graph.op("CONCATENATION", [x, y], schema.ConcatenationOptionsT(axis))
        graph.op("TILE", [x, constant(random.integers(1, 3, rank))])
        graph.op("BROADCAST_TO", [wider, constant(np.insert(shape, axis % (rank + 1), 3))])
        graph.op("FILL", [constant(shape), constant(0.5, "float32")])
    graph.op("ADD", [x, y])
    graph.outputs = [tensor for op in graph.operators for tensor in op.outputs]


def until_small():
    """Halves x until it is below 1, and then branches on whether it is below 0.75."""
    main, condition, body, low, high = (Graph() for _ in range(5))
    less = [main.tensor([1], "bool"), condition.tensor([1], "bool")]
    small = main.op("WHILE", [main.input([1])], schema.WhileOptionsT(1, 2), [main.tensor([1])])
    main.op("LESS", [small, main.constant([0.75], "float32")], outputs=less[:1])
    main.outputs = [main.op("IF", [less[0], small], schema.IfOptionsT(3, 4), [main.tensor([1])])]
    operands = [condition.constant([1], "float32"), condition.input([1])]
    condition.outputs = [condition.op("LESS", operands, outputs=less[1:])]
    body.outputs = [body.op("MUL", [body.input([1]), body.constant([0.5], "float32")])]
    low.outputs = [low.op("TANH", [low.input([1])])]
    high.outputs = [high.op("LOGISTIC", [high.input([1])])]


def sparse():
    """An ADD of a constant that is stored sparse, which Lockstep's schema cannot copy."""
    graph = Graph()
    values = graph.constant([1.5, -2], "float32")
    indices = [schema.Int32VectorT(numbers) for numbers in ([0, 2], [1, 5])]
    dimension = schema.DimensionMetadataT(1, 0, 1, indices[0], 1, indices[1])
    graph.tensors[values].shape = [7]
    graph.tensors[values].sparsity = schema.SparsityParametersT([0], [], [dimension])
    dense = graph.op("DENSIFY", [values], outputs=[graph.tensor([7])])
    graph.outputs = [graph.op("ADD", [graph.input([7]), dense])]


globals()[sys.argv[1]]()
flatbuffer_utils.write_model(model, f"{sys.argv[1]}.tflite")
