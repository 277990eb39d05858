"""LiteRT's GPU accelerator, through CompiledModel. With no CPU to fall back on, it refuses."""

from pathlib import Path

import ai_edge_litert  # type: ignore
from ai_edge_litert.compiled_model import HardwareAccelerator  # type: ignore
from ai_edge_litert.environment import Environment  # type: ignore
from compiled_model import Runner

IDENTITY = {"name": "LiteRT's GPU accelerator", "version": ai_edge_litert.__version__}
KERNEL_LIBRARY = str(Path(ai_edge_litert.__file__).with_name("libLiteRtWebGpuAccelerator.so"))
# It takes 8-bit ADD too, but computes that in float16, which no profile describes.
SCOPE = """
    add float32|float16|int32 rank<=4 act!=sign_bit !scalar|const !resize file!=same-names|const;
    mul|sub float32 !sub|!same rank<=4 act!=sign_bit !scalar|const !resize file!=same-names|const;
    fc float x_rank<=4 !fed_weights !resize; logistic|tanh float32 rank<=4 !const !resize;
    graph float form!=loop state!=variables !unknown file!=same-names
"""

ENVIRONMENT = Environment.create()


def load(model: bytes) -> Runner:
    return Runner(model, HardwareAccelerator.GPU, ENVIRONMENT)
