"""An adapter for the first release's contract: plain float ADD, RNN and LSTM, batch-major.

$BUGS=cell spoils the LSTM's last state.
"""

import os
import struct

import numpy as np

SCOPE = "add float32 act=none; rnn|lstm float act=tanh !time_major"
PROFILE = "onert"
IDENTITY = {"name": "first contract", "version": "1.2"}


class Table:
    """A FlatBuffers table, whose fields go by their numbers in the .tflite schema."""

    def __init__(self, data, reference):
        self.data = data
        self.at = reference + self.word(reference)

    def word(self, at):
        return struct.unpack_from("<i", self.data, at)[0]

    def field(self, number):
        vtable = self.at - self.word(self.at)
        offsets = np.frombuffer(self.data, "<u2", self.word(vtable) % 65536 // 2, vtable)[2:]
        return self.at + int(offsets[number]) if number < len(offsets) and offsets[number] else None

    def span(self, number):
        if (at := self.field(number)) is None:
            return 0, 0
        at += self.word(at)
        return at + 4, self.word(at)

    def integers(self, number):
        start, count = self.span(number)
        return [self.word(start + 4 * index) for index in range(count)]

    def tables(self, number):
        start, count = self.span(number)
        return [Table(self.data, start + 4 * index) for index in range(count)]


def sigmoid(value):
    return 1 / (1 + np.exp(-value))


class Runner:
    def __init__(self, model):
        root = Table(model, 0)
        graph, buffers = root.tables(2)[0], root.tables(4)
        operator = graph.tables(3)[0]
        self.inputs, (self.output,) = operator.integers(1), operator.integers(2)
        self.states = self.inputs[4:5] if len(self.inputs) == 5 else self.inputs[18:20]
        self.values = {}
        for index, tensor in enumerate(graph.tables(0)):
            start, size = buffers[tensor.word(tensor.field(2)) if tensor.field(2) else 0].span(0)
            self.values[index] = value = np.zeros(tensor.integers(0), np.float32)
            if size:
                value.flat = np.frombuffer(model, "<f4", size // 4, start)

    def write(self, tensor, value):
        self.values[tensor] = value

    def read(self, tensor):
        return self.values[tensor]

    def reset(self):
        for state in self.states:
            self.values[state] = np.zeros_like(self.values[state])

    def invoke(self):
        x, *rest = (self.values.get(index) for index in self.inputs)
        if not self.states:
            self.values[self.output] = x + rest[0]
            return
        states, rows = [self.values[state] for state in self.states], []
        for row in x.transpose(1, 0, 2):
            h = states[0]
            if len(states) == 1:
                states = [np.tanh(row @ rest[0].T + h @ rest[1].T + rest[2])]
            else:
                i, f, g, o = (row @ rest[k].T + h @ rest[4 + k].T + rest[11 + k] for k in range(4))
                c = sigmoid(f) * states[1] + sigmoid(i) * np.tanh(g)
                states = [sigmoid(o) * np.tanh(c), c]
            rows.append(states[0])
        if len(states) == 2 and os.environ.get("BUGS") == "cell":
            states[1] = states[1] + np.float32(1)
        self.values.update(zip(self.states, states))
        self.values[self.output] = np.stack(rows, axis=1)


def load(model):
    return Runner(model)


def infer(model):
    runner = Runner(model)
    if runner.states:
        raise NotImplementedError
    return np.broadcast_shapes(*(runner.read(index).shape for index in runner.inputs)), np.float32
