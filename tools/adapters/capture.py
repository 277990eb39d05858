"""Runs a whole model once in LiteRT, and says what reached some of its operators.

The request and the answer are as in protocol/message.fbs.

A tensor may be overwritten after an operator has read it, as a state always is. So the model gets a
copying operator in front of each watched one, and the copies are read after the run.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ai_edge_litert import schema_py_generated as schema  # type: ignore
from ai_edge_litert.interpreter import Interpreter, OpResolverType  # type: ignore
from ai_edge_litert.tools import flatbuffer_utils  # type: ignore
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parent))
from worker import DTYPES, TYPE_NUMBERS, Item, Kind, decode, encode, take_streams, text_item

MAX_MESSAGE = 1000  # LiteRT repeats itself for each operator
Place = tuple[int, int]  # a subgraph, and a position among its operators


class Taps(NamedTuple):
    runs: int  # the tensor that counts how often the operator ran
    copies: dict[int, int]  # tensors, by the position of the input that they copy


class Tapper:
    def __init__(self, model: Any) -> None:
        self.model = model
        self.cast, self.add = self.code("CAST"), self.code("ADD")
        model.buffers.append(schema.BufferT(data=np.ones(1, np.int32).view(np.uint8)))
        self.one = len(model.buffers) - 1

    def code(self, name: str) -> int:
        number = getattr(schema.BuiltinOperator, name)
        code = schema.OperatorCodeT(deprecatedBuiltinCode=number, builtinCode=number)
        self.model.operatorCodes.append(code)
        return len(self.model.operatorCodes) - 1

    def tap(self, subgraph: Any, position: int) -> Taps:
        """Moves the operators from `position` on."""
        inserted = []

        def tensor(**fields: Any) -> int:
            subgraph.tensors.append(schema.TensorT(**fields))
            return len(subgraph.tensors) - 1

        def operator(code: int, inputs: list[int], output: int) -> int:
            inserted.append(schema.OperatorT(opcodeIndex=code, inputs=inputs, outputs=[output]))
            return output

        counter = {"shape": [1], "type": schema.TensorType.INT32}
        runs = tensor(isVariable=True, **counter)
        more = operator(self.add, [runs, tensor(buffer=self.one, **counter)], tensor(**counter))
        taps = Taps(operator(self.cast, [more], runs), {})
        for at, index in enumerate(subgraph.operators[position].inputs):
            source = subgraph.tensors[index]
            data = self.model.buffers[source.buffer].data
            if index >= 0 and (data is None or len(data) == 0):
                copy = tensor(shape=source.shape, type=source.type)
                taps.copies[at] = operator(self.cast, [index], copy)
        subgraph.operators[position:position] = inserted
        return taps


def in_running_order(model: Any) -> Iterator[Place]:
    """The operators that the main subgraph can come to. A loop's stand where the loop does."""
    seen = {0}
    stack = [(0, 0)]
    while stack:
        index, position = stack.pop()
        operators = model.subgraphs[index].operators or []
        if position == len(operators):
            continue
        yield index, position
        stack.append((index, position + 1))
        tables = filter(
            None, (operators[position].builtinOptions, operators[position].builtinOptions2)
        )
        fields = [field for table in tables for field in vars(table).items()]
        for name, callee in reversed(fields):
            if name.endswith("SubgraphIndex") and callee not in seen:
                seen.add(callee)
                stack.append((callee, 0))


def load(model: bytes, keep_tensors: bool = False) -> Any:
    return Interpreter(
        model_content=model,
        num_threads=1,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=keep_tensors,
    )


def run(interpreter: Any, values: list[NDArray[Any]]) -> None:
    inputs = [details["index"] for details in interpreter.get_input_details()]
    for tensor, value in zip(inputs, values, strict=True):
        interpreter.resize_tensor_input(tensor, value.shape)
    interpreter.allocate_tensors()
    for tensor, value in zip(inputs, values, strict=True):
        interpreter.set_tensor(tensor, value)
    interpreter.invoke()


def capture(file: bytes, watched: list[Place], values: list[NDArray[Any]]) -> Iterator[Item]:
    plain = load(file)
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(file))
    for buffer in model.buffers:
        # Written back, an empty vector would be taken for a constant's data.
        if buffer.data is not None and len(buffer.data) == 0:
            buffer.data = None
    numbers = {place: number for number, place in enumerate(watched)}
    order = [place for place in in_running_order(model) if place in numbers]
    tapper = Tapper(model)
    taps = {(s, at): tapper.tap(model.subgraphs[s], at) for s, at in sorted(order, reverse=True)}
    try:
        interpreter = load(bytes(flatbuffer_utils.convert_object_to_bytearray(model)), True)
        run(interpreter, values)
    except (RuntimeError, ValueError):
        run(plain, values)  # its message has the file's own numbers for the operators
        raise

    for place in order:
        try:
            runs = int(interpreter.get_tensor(taps[place].runs, place[0])[0])
            copies = {
                at: interpreter.get_tensor(t, place[0]) for at, t in taps[place].copies.items()
            }
        except ValueError:
            continue  # LiteRT has no memory for that subgraph
        if runs == 0:
            continue
        yield Item(Kind.Reached, numbers[place], shape=(runs,))
        for at, value in copies.items():
            yield Item(Kind.Value, at, TYPE_NUMBERS[value.dtype], value.shape, value.tobytes())


def main() -> None:
    requests, responses = take_streams()
    model, *items = decode(requests.read(int.from_bytes(requests.read(4), "little")))
    watched = [(item.shape[0], item.shape[1]) for item in items if item.kind == Kind.Watch]
    values = [
        np.frombuffer(item.data, DTYPES[item.type]).reshape(item.shape)
        for item in items
        if item.kind == Kind.Write
    ]
    try:
        answers = list(capture(model.data, watched, values))
    except (RuntimeError, ValueError) as error:
        answers = [
            text_item(Kind.Error, f"LiteRT cannot run the model: {str(error)[:MAX_MESSAGE]}")
        ]
    responses.write(encode(answers))
    responses.flush()


if __name__ == "__main__":
    main()
