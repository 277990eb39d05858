"""A user's own build of LiteRT, or their delegate in any build. What it lacks is not known."""

from __future__ import annotations

import argparse
import os
import platform
import struct
import sys

import litert_adapter
import numpy as np
from litert_adapter import RESOLVER, DelegatedRunner, Runner, litert

parser = argparse.ArgumentParser()
parser.add_argument("--delegate")
parser.add_argument("--delegate-option", action="append", default=[])
parser.add_argument("--delegate-scope")
flags = parser.parse_args()

BUILD_OF = {"BUILTIN_WITHOUT_DEFAULT_DELEGATES": "litert", "BUILTIN_REF": "litert-ref"}
IDENTITY = litert_adapter.IDENTITY | {
    "all_operators": "yes",
    "build_of": BUILD_OF.get(RESOLVER.name, "litert-xnnpack"),
    "machine": platform.machine(),
    "delegate_options": " ".join(flags.delegate_option) or None,
}
KERNEL_LIBRARY = litert_adapter.KERNEL_LIBRARY
# A bare file name would send the loader to the system's folders.
DELEGATE_LIBRARY = flags.delegate and os.path.abspath(flags.delegate)
SCOPE = flags.delegate_scope
FORK_SAFE = not flags.delegate  # a driver may have threads


def new_delegate() -> object:
    """A delegate may serve only one interpreter."""
    options = dict(option.split("=", 1) for option in flags.delegate_option)
    return litert.load_delegate(DELEGATE_LIBRARY, options)


def processor_of(path: str) -> bytes:
    with open(path, "rb") as file:
        header = file.read(20)
    return (
        header[18:]
        if header.startswith(b"\x7fELF")
        else sys.exit(f"{path} is not a shared library")
    )


def load(model: bytes) -> Runner:
    return DelegatedRunner(model, [new_delegate()]) if flags.delegate else Runner(model)


def model_without_operators() -> bytes:
    """Its one tensor, a float32 of shape [1], is its input and its output."""
    return b"".join(
        [
            struct.pack("<I4s", 24, b"TFL3"),
            # Each table follows its vtable, and is followed by its vectors.
            struct.pack("<7H2x", 14, 20, 4, 8, 12, 0, 16),
            struct.pack("<5i", 16, 3, 12, 12, 16),  # version, no operator codes, subgraphs, buffers
            struct.pack("<5i", 0, 1, 32, 1, 8),
            struct.pack("<2Hi", 4, 4, 4),  # the empty buffer
            struct.pack("<6H", 12, 20, 4, 8, 12, 16),
            struct.pack("<5i", 12, 16, 20, 16, 20),  # tensors, inputs, outputs, no operators
            struct.pack("<5i", 1, 24, 1, 0, 0),
            struct.pack("<3H2x", 6, 8, 4),
            struct.pack("<4i", 8, 4, 1, 1),  # the tensor and its shape
        ]
    )


# No kernel has a part in this, so if it fails, the installation is at fault.
try:
    probe = Runner(model_without_operators())
    probe.write(0, np.ones(1, np.float32))
    probe.invoke()
    probe.read(0)
except Exception as error:
    sys.exit(
        f"{sys.executable} cannot run any model with {litert_adapter.PACKAGE} "
        f"{litert_adapter.VERSION} and NumPy {np.__version__}: {error.__cause__ or error}"
    )

if flags.delegate:
    sys.unraisablehook = lambda _: None  # LiteRT's finalizer trips over a delegate that failed
    try:
        # The loader's own word for that is "No such file or directory".
        if processor_of(flags.delegate) != processor_of(KERNEL_LIBRARY):
            sys.exit(f"{flags.delegate} is built for another processor than {platform.machine()}")
        new_delegate()
    except (AttributeError, OSError, ValueError) as error:
        sys.exit(str(error))
