"""XNNPACK alone: a case that it leaves to LiteRT's own kernels says nothing about it."""

import litert_adapter

IDENTITY = litert_adapter.IDENTITY
KERNEL_LIBRARY = litert_adapter.KERNEL_LIBRARY
FORK_SAFE = True
TAKEN = "rank<=6 act!=tanh act!=sign_bit !empty !partly_empty"
SCOPE = f"""
    add float32|float16|int8|uint8 rank<=6 act!=tanh act!=sign_bit !empty
        !scales/extreme !scales/above;
    sub float32|int8|uint8 {TAKEN} !scales/extreme !scales/above;
    mul float32|int8|uint8 {TAKEN} !scales/below !scales/above;
    fc !16x8 !fed_weights !weight_zero {TAKEN} !scales/above;
    logistic|tanh !int16 {TAKEN};
    dequantize int8|uint8 !per_channel {TAKEN};
    quantize int8 from=float32|from=int8 !per_channel {TAKEN} !scales/below !scales/above;
    quantize uint8 from=float32|from=uint8 !per_channel {TAKEN} !scales/below !scales/above;
    graph
"""


def load(model: bytes) -> litert_adapter.Runner:
    return litert_adapter.DelegatedRunner(model)


def load_graph(model: bytes) -> litert_adapter.Runner:
    return litert_adapter.SharedRunner(model)
