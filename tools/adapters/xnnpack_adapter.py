"""XNNPACK alone: a case that it leaves to LiteRT's own kernels says nothing about it."""

import litert_adapter

IDENTITY = litert_adapter.IDENTITY
KERNEL_LIBRARY = litert_adapter.KERNEL_LIBRARY
FORK_SAFE = True
SCOPE = """
    add float32|float16|int8|uint8 rank<=6 act!=tanh act!=sign_bit !empty
        !scales/extreme !scales/above
"""


def load(model: bytes) -> litert_adapter.Runner:
    return litert_adapter.DelegatedRunner(model)
