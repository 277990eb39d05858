"""A user's own build of LiteRT, or their delegate in any build. What it lacks is not known."""

from __future__ import annotations

import argparse
import os
import platform
import sys
from pathlib import Path

import litert_adapter
import numpy as np
from litert_adapter import RESOLVER, DelegatedRunner, Runner, SharedRunner, litert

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


def load_graph(model: bytes) -> Runner:
    return SharedRunner(model, [new_delegate()]) if flags.delegate else Runner(model)


# No kernel has a part in this, so if it fails, the installation is at fault.
try:
    probe = Runner(Path(__file__).with_name("no_operators.bin").read_bytes())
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
        if Path(flags.delegate).name.startswith(("libLiteRtCompilerPlugin", "libLiteRtDispatch")):
            sys.exit(f"{flags.delegate} is part of an NPU's plugin, for --target litert-npu:FOLDER")
        new_delegate()
    except (AttributeError, OSError, ValueError) as error:
        sys.exit(str(error))
