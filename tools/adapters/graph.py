"""Maps tensor indices to positions, for runtimes that know only a graph's inputs and outputs."""

import struct
from collections.abc import Container

import tflite  # type: ignore

# Offsets in the vtables of SubGraph and Tensor.
INPUTS_FIELD, IS_VARIABLE_FIELD = 6, 14


class Graph:
    def __init__(self, model: bytes, index: int = 0) -> None:
        self.model = model
        root = tflite.Model.GetRootAs(model)
        self.subgraph, self.subgraph_count = root.Subgraphs(index), root.SubgraphsLength()
        self.tensors = [self.subgraph.Tensors(i) for i in range(self.subgraph.TensorsLength())]
        self.inputs = [self.subgraph.Inputs(i) for i in range(self.subgraph.InputsLength())]
        self.outputs = [self.subgraph.Outputs(i) for i in range(self.subgraph.OutputsLength())]
        self.states = [i for i, tensor in enumerate(self.tensors) if tensor.IsVariable()]

    def shape(self, index: int) -> tuple[int, ...]:
        tensor = self.tensors[index]
        return tuple(tensor.Shape(axis) for axis in range(tensor.ShapeLength()))

    def require_static_shapes(self) -> None:
        """For importers that specialize a model to its stored sizes, and so infer no unknowns."""
        if any(
            tensor.ShapeSignature(axis) < 0
            for tensor in self.tensors
            for axis in range(tensor.ShapeSignatureLength())
        ):
            raise NotImplementedError

    def with_states_as_inputs(self, variable: bool = False) -> bytes:
        """The file with a longer list of inputs: the only way to hand these runtimes a state."""
        table = self.subgraph._tab
        reference = table.Pos + table.Offset(INPUTS_FIELD)
        model = bytearray(self.model + bytes(-len(self.model) % 4))
        struct.pack_into("<I", model, reference, len(model) - reference)
        for state in self.states:
            tensor = self.tensors[state]._tab
            model[tensor.Pos + tensor.Offset(IS_VARIABLE_FIELD)] = variable
        inputs = self.inputs + self.states
        return bytes(model) + struct.pack(f"<I{len(inputs)}i", len(inputs), *inputs)

    def taking(self, written: Container[int]) -> tuple[bytes, list[int]]:
        """The file and its inputs. It stays as it came unless a state has been written."""
        if any(state in written for state in self.states):
            return self.with_states_as_inputs(), self.inputs + self.states
        return self.model, self.inputs
