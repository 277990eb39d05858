"""A vendor's NPU, through LiteRT's CompiledModel. Its argument is the folder with the libraries."""

import ctypes
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import ai_edge_litert  # type: ignore
from ai_edge_litert.compiled_model import CompiledModel, HardwareAccelerator  # type: ignore
from ai_edge_litert.environment import Environment  # type: ignore
from compiled_model import Runner

FOLDER = Path(sys.argv[1])
VERSION = ai_edge_litert.__version__


def find_library(kind: str) -> Path:
    """Also in subfolders, where LiteRT would find a second one, and where its wheel has them."""
    found = sorted(FOLDER.rglob(f"lib{kind}*.so"))
    if not found:
        sys.exit(f"{FOLDER} has no lib{kind}_*.so")
    names = ", ".join(str(path.relative_to(FOLDER)) for path in found)
    if len(found) > 1:
        sys.exit(f"{FOLDER} has more than one lib{kind}_*.so: {names}")
    try:
        getattr(ctypes.CDLL(str(found[0])), f"{kind}QueryInterface")
    except (AttributeError, OSError) as error:
        cause = str(error).removeprefix(f"{found[0]}: ")
        sys.exit(f"{FOLDER} has a {names} that LiteRT {VERSION} cannot load: {cause}")
    return found[0]


@contextmanager
def complaints() -> Iterator[list[str]]:
    """Collects the errors and warnings that native code prints, and hides all that it prints."""
    lines: list[str] = []
    with tempfile.TemporaryFile() as log:
        stderr = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield lines
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
        log.seek(0)
        text = log.read().decode(errors="replace")
    found = re.findall(r"^(?:ERROR|WARNING): (?:\[.*?\] )?(.*)", text, re.MULTILINE)
    lines += [line for line in found if not line.startswith(HARMLESS)]


def complaints_about(model: bytes) -> str:
    """If a vendor's library fails, LiteRT only prints that, and goes on without it."""
    with complaints() as lines, suppress(RuntimeError):
        CompiledModel.from_buffer(model, HardwareAccelerator.NPU, ENVIRONMENT)
    return "; ".join(dict.fromkeys(lines))


def load(model: bytes) -> Runner:
    # Only a second try listens, so that the last words of a plugin that crashes are not lost.
    try:
        runner = Runner(model, HardwareAccelerator.NPU, ENVIRONMENT)
    except NotImplementedError:
        if PLUGIN_FAILED in (said := complaints_about(model)):
            raise RuntimeError(f"the compiler plugin failed: {said}") from None
        raise
    except RuntimeError as error:
        if NOT_LOADED not in str(error):
            raise
        raise NotImplementedError(f"CompiledModel refuses it: {complaints_about(model)}") from error
    if not runner.compiled.is_fully_accelerated():
        raise NotImplementedError("the NPU did not take the whole model")
    return runner


# LiteRT's words.
HARMLESS = ("Applying plugin with unknown SDK", "NPU accelerator could not be loaded")
NOT_LOADED, PLUGIN_FAILED = "Failed to load model from buffer", "Plugin errs"
NO_PLUGIN, NO_DISPATCH = "Failed to apply compiler plugins", "Failed to initialize Dispatch API"

if not FOLDER.is_dir():
    sys.exit(f"{FOLDER} is not a folder")
PLUGIN, DISPATCH = find_library("LiteRtCompilerPlugin"), find_library("LiteRtDispatch")

IDENTITY = {
    "name": "an NPU in LiteRT",
    "version": VERSION,
    "compiler_plugin": PLUGIN.name,
    "dispatch_library": DISPATCH.name,
    "all_operators": "yes",
}
# As a delegate does, the plugin chooses the operators.
KERNEL_LIBRARY, DELEGATE_LIBRARY = str(DISPATCH), str(PLUGIN)

with complaints():
    ENVIRONMENT = Environment.create(
        compiler_plugin_path=str(PLUGIN.parent), dispatch_library_path=str(DISPATCH.parent)
    )

# No kernel has a part in this. Without it, a missing SDK would look like a plugin that takes
# nothing, and a missing driver like kernels that all fail.
said = complaints_about(Path(__file__).with_name("no_operators.bin").read_bytes())
for words, library in (NO_PLUGIN, PLUGIN), (NO_DISPATCH, DISPATCH):
    if words in said:
        with complaints():  # or LiteRT would print after us
            ENVIRONMENT.close()
        sys.exit(f"{FOLDER} has a {library.name} that does not start: {said}")
