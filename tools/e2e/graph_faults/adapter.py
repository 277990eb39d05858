"""LiteRT's reference kernels behind a graph compiler with the fault that $FAULT names.

A fault is a function that rewrites each subgraph, or a class of Runner. Like a memory planner or a
fusion, a rewrite spares a graph's outputs.
"""

import os

import harmless
import known
import shipped
import unseen
from ai_edge_litert.tools import flatbuffer_utils
from rewriting import Runner, Subgraph

NAME = os.environ["FAULT"]
# Without what LiteRT itself gets wrong.
SCOPE = "add; lstm !16x8; rnn; fc !untyped; mul; sub; logistic; tanh; quantize; dequantize"
SCOPE += "" if NAME == "no-graphs" else "; graph"
FORK_SAFE = True
FAULTS = {
    name.replace("_", "").lower(): fault
    for module in (harmless, known, shipped, unseen)
    for name, fault in vars(module).items()
}
FAULT = Runner if NAME in ("none", "no-graphs") else FAULTS[NAME.replace("-", "")]


def load(file):
    if isinstance(FAULT, type):
        return FAULT(file)
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(file))
    for graph in model.subgraphs:
        FAULT(Subgraph(model, graph, file))
    return Runner(bytes(flatbuffer_utils.convert_object_to_bytearray(model)))
