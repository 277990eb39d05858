"""The worker behind `--target python:FILE`. Usage: worker.py ADAPTER [ARGUMENT...]

It speaks the protocol of conformance/targets/protocol/message.fbs, and needs only NumPy.
"""

from __future__ import annotations

import ctypes
import faulthandler
import hashlib
import importlib.machinery
import importlib.util
import os
import platform
import signal
import socket
import struct
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, NamedTuple

try:
    import numpy as np
except ImportError as error:
    sys.exit(f"{sys.executable} needs NumPy ({error}). Install it, or set LOCKSTEP_PYTHON.")

sys.path.append(str(Path(__file__).with_name("lockstep_wire.zip")))
import lockstep_wire as wire  # type: ignore

Kind = wire.Kind
VERSION = 1
EXIT_STARVED = 71
POISON = (b"\xff\xff\xff\xff", b"\x5a\x7e\xe5\x7f")  # by pass, as in poison.h
CANARY = (b"\xc3\xa5\xc3\xa5", b"\x69\x3c\x69\x3c")

# By their numbers in the .tflite schema. The second group is written, but never read.
VALID_TYPES = {0: "f4", 1: "f2", 2: "i4", 3: "u1", 4: "i8", 6: "?", 7: "i2", 9: "i1"}
OTHER_TYPES = {8: "c8", 10: "f8", 11: "c16", 12: "u8", 15: "u4", 16: "u2"}
DTYPES = {number: np.dtype(code) for number, code in (VALID_TYPES | OTHER_TYPES).items()}
TYPE_NUMBERS = {dtype: number for number, dtype in DTYPES.items()}


class Item(NamedTuple):
    kind: int
    number: int = 0
    type: int = 0
    shape: tuple[int, ...] = ()
    data: bytes = b""


def text_item(kind: int, text: str) -> Item:
    return Item(kind, data=text.encode(errors="backslashreplace"))


def encode(items: list[Item]) -> bytes:
    builder = wire.flatbuffers.Builder(1024 + sum(len(item.data) for item in items))
    wire.MessageStartEntriesVector(builder, len(items))
    for kind, number, type_number, shape, data in reversed(items):
        wire.CreateEntry(builder, kind, number, type_number, len(shape), len(data))
    entries = builder.EndVector()
    parts = [(struct.pack(f"<{len(item.shape)}i", *item.shape), item.data) for item in items]
    contents = builder.CreateByteVector(b"".join(chain(*parts)))
    wire.MessageStart(builder)
    wire.MessageAddVersion(builder, VERSION)
    wire.MessageAddEntries(builder, entries)
    wire.MessageAddData(builder, contents)
    builder.FinishSizePrefixed(wire.MessageEnd(builder), b"LKST")
    return bytes(builder.Output())


def decode(buffer: bytes) -> Iterator[Item]:
    """Reads a message without its size prefix."""
    message = wire.Message.GetRootAs(buffer)
    rest = message.DataAsNumpy().data
    for entry in map(message.Entries, range(message.EntriesLength())):
        rank, size = entry.Rank(), entry.Size()
        shape, rest = struct.unpack_from(f"<{rank}i", rest), rest[4 * rank :]
        data, rest = bytes(rest[:size]), rest[size:]
        yield Item(entry.Kind(), entry.Number(), entry.Type(), shape, data)


class InputChanged(Exception):
    pass


class StrayWrite(Exception):
    pass


def array_in(item: Item) -> Any:
    """A copy, since the adapter may keep it or write to it."""
    return np.frombuffer(item.data, DTYPES[item.type]).reshape(item.shape).copy()


def read_tensor(runner: Any, tensor: int) -> Item:
    result = runner.read(tensor)
    value = np.asarray(result)
    number = TYPE_NUMBERS.get(value.dtype)
    if number is None or number not in VALID_TYPES:
        found = "None" if result is None else f"values of type {value.dtype}"
        raise TypeError(f"read({tensor}) returned {found}, which is not that tensor's type")
    return Item(Kind.Value, tensor, number, value.shape, value.tobytes())


def code_path(runner: Any) -> str | None:
    label = runner.code_path() if callable(getattr(runner, "code_path", None)) else None
    return None if label is None else str(label)


class Session:
    """One loaded model. `reads` is what the host reads after a call: outputs, then state."""

    def __init__(self, adapter: ModuleType, model: bytes, reads: list[int], turn: int) -> None:
        self.model = model
        self.loaded = bytes(bytearray(model))  # the runtime's constants may stay in this copy
        self.runner = adapter.load(self.loaded)
        self.turn = turn
        self.reads = reads
        self.inputs: dict[int, bytes] = {}

    def run(self, command: Item) -> Iterator[Item]:
        if command.kind == Kind.Write:
            self.runner.write(command.number, array_in(command))
            if command.number not in self.reads:
                self.inputs[command.number] = command.data
        elif command.kind == Kind.Reset:
            self.runner.reset()
        elif command.kind == Kind.Invoke:
            self.invoke_with_guards()
            if (label := code_path(self.runner)) is not None:
                yield text_item(Kind.Path, label)
        elif command.kind == Kind.Read and command.number == self.reads[0]:
            yield read_tensor(self.runner, command.number)
            yield from self.check_inputs()
        elif command.kind == Kind.Read:
            yield self.read_state(command.number)

    def invoke_with_guards(self) -> None:
        """Fills the output with garbage, and the padding behind each tensor with known bytes."""
        guards = []
        for tensor, (start, size, padding) in getattr(self.runner, "places", dict)().items():
            word = (CANARY if tensor in self.reads else POISON)[self.turn]
            guards.append((tensor, start + size, (word * padding)[:padding]))
            ctypes.memmove(start + size, guards[-1][2], padding)
            if tensor == self.reads[0] and self.inputs:  # a constant's result is made only once
                ctypes.memmove(start, POISON[self.turn] * (size // 4 + 1), size)
        self.runner.invoke()
        for tensor, end, known in guards:
            if ctypes.string_at(end, len(known)) != known:
                raise StrayWrite(f"wrote past the end of tensor {tensor}")

    def check_constants(self) -> None:
        if self.loaded != self.model:
            raise InputChanged("changed a constant in the model")

    def read_state(self, tensor: int) -> Item:
        try:
            return read_tensor(self.runner, tensor)
        except NotImplementedError:
            return Item(Kind.Hidden, tensor)

    def check_inputs(self) -> Iterator[Item]:
        for tensor, written in self.inputs.items():
            try:
                if read_tensor(self.runner, tensor).data != written:
                    raise InputChanged(f"changed its input, tensor {tensor}")
            except NotImplementedError:
                yield Item(Kind.Unchecked, tensor)


def infer(adapter: ModuleType, model: bytes) -> Iterator[Item]:
    try:
        answer = tuple(adapter.infer(model))
    except NotImplementedError:
        yield Item(Kind.Unchecked, -1)
        return
    # A pair of shape and type, or such a pair for each output.
    for shape, element in answer if isinstance(answer[-1], (tuple, list)) else [answer]:
        number = element if isinstance(element, int) else TYPE_NUMBERS[np.dtype(element)]
        yield Item(Kind.Inferred, 0, number, tuple(int(size) for size in shape))


def run_graph(adapter: ModuleType, model: bytes, commands: list[Item]) -> Iterator[Item]:
    load = getattr(adapter, "load_graph", adapter.load)
    runner = load(model)
    outputs = [command.number for command in commands if command.kind == Kind.Read]
    carries = {c.number: c.shape[0] for c in commands if c.kind == Kind.Carry}
    inputs: dict[int, Item] = {}
    for command in commands:
        if command.kind == Kind.Write:
            inputs[command.number] = command
        elif command.kind == Kind.Reset and hasattr(runner, "reset_variables"):
            runner.reset_variables()
        elif command.kind == Kind.Reset:
            runner = load(model)  # LiteRT has no other way to reset a resource variable
        elif command.kind == Kind.Invoke:
            for tensor, item in inputs.items():
                runner.write(tensor, array_in(item))
            runner.invoke()
            results = [read_tensor(runner, tensor) for tensor in outputs]
            yield from results
            last = {item.number: item for item in results} | inputs
            inputs |= {tensor: last[source] for tensor, source in carries.items()}
    if callable(getattr(runner, "delegated", None)):
        yield text_item(Kind.Path, code_path(runner) or "delegate")
        yield from (Item(Kind.Delegated, int(tensor)) for tensor in runner.delegated())


def run_case(adapter: ModuleType, commands: list[Item]) -> Iterator[Item]:
    if commands[0].kind == Kind.Room:
        np.empty(commands[0].number << 20, np.uint8)
        return
    reads = [command.number for command in commands if command.kind == Kind.Read]
    for command in commands:
        if command.kind == Kind.Graph:
            yield from run_graph(adapter, command.data, commands)
            return
        if command.kind == Kind.Infer:
            yield from infer(adapter, command.data)
    load = next(at for at, command in enumerate(commands) if command.kind == Kind.Load)
    for turn in range(2):
        session = Session(adapter, commands[load].data, reads, turn)
        for command in commands[load + 1 :]:
            yield from session.run(command)
        session.check_constants()
    has_places = hasattr(session.runner, "places")
    yield text_item(
        Kind.Skipped, "guard memory by unmapped pages" if has_places else "guard memory"
    )


def adapter_frames(error: Exception) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith((__file__, "<"))]


def is_trouble(error: Exception) -> bool:
    """Whether it says nothing of a kernel: our own lack of memory, or a broken installation."""
    if isinstance(error, MemoryError):
        return not adapter_frames(error)
    return isinstance(error, ImportError) or isinstance(error.__cause__, ImportError)


def describe(error: Exception) -> str:
    frames = adapter_frames(error)
    place = f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def respond(adapter: ModuleType, request: bytes) -> bytes:
    commands = list(decode(request))
    answers: list[Item] = []
    try:
        answers.extend(run_case(adapter, commands))
    except NotImplementedError as error:
        answers.append(text_item(Kind.Declined, str(error) or "NotImplementedError"))
    except InputChanged as error:
        answers.append(text_item(Kind.InputChanged, str(error)))
    except StrayWrite as error:
        answers.append(text_item(Kind.StrayWrite, str(error)))
    except Exception as error:
        if is_trouble(error):
            raise
        answers.append(text_item(Kind.Error, describe(error)))
    return encode(answers)


def receive(stream: BinaryIO) -> bytes | None:
    """A message without its size prefix, or None if the stream ends first."""
    prefix = stream.read(4)
    size = int.from_bytes(prefix, "little")
    message = stream.read(size)
    return message if len(prefix) == 4 and len(message) == size else None


def serve(requests: BinaryIO, responses: BinaryIO, answer: Callable[[bytes], bytes]) -> None:
    try:
        while (request := receive(requests)) is not None:
            responses.write(answer(request))
            responses.flush()
    except Exception as error:  # never a kernel's, which is an answer
        try:
            print(describe(error), error.__cause__ or "", file=sys.stderr, flush=True)
        finally:
            os._exit(EXIT_STARVED)


class Child:
    """Hands requests to a fork of this process, so that a crash costs no new import."""

    def __init__(self, answer: Callable[[bytes], bytes]) -> None:
        self.answer = answer
        self.pid = 0

    def __call__(self, request: bytes) -> bytes:
        if self.pid and next(decode(request)).kind == Kind.Renew:
            self.end()
        if not self.pid:
            self.start()
        try:
            self.link.sendall(len(request).to_bytes(4, "little") + request)
            response = receive(self.responses)
        except OSError:
            response = None
        if response is None:
            return encode([text_item(Kind.Died, self.end())])
        return len(response).to_bytes(4, "little") + response

    def start(self) -> None:
        self.link, theirs = socket.socketpair()
        self.pid = os.fork()
        if not self.pid:
            self.link.close()
            serve(theirs.makefile("rb"), theirs.makefile("wb"), self.answer)
            os._exit(0)
        theirs.close()
        self.responses: BinaryIO = self.link.makefile("rb")

    def end(self) -> str:
        """Says how it ended."""
        self.responses.close()
        self.link.close()
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.pid = 0
        if code < 0:
            return f"was killed by {signal.Signals(-code).name}"
        return f"exited with status {code}"


def loaded_digest(hashed_by_host: str) -> str | None:
    """Of the modules and libraries that the adapter has loaded, but for installed ones."""
    files = {vars(m).get("__file__") for m in list(sys.modules.values()) if type(m) is ModuleType}
    maps = Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines()
    files |= {line.split(maxsplit=5)[-1] for line in maps if "x" in line.split()[1]}
    installed = (sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", "/usr/lib", "/lib")
    installed_paths = tuple(map(os.path.realpath, installed))
    known = {os.path.realpath(file) for file in (hashed_by_host, __file__, sys.executable)}
    paths = {os.path.realpath(file) for file in files if file and os.path.isfile(file)} - known
    own = [p for p in paths if not p.startswith(installed_paths) and "-packages/" not in p]
    digests = sorted(hashlib.sha256(Path(path).read_bytes()).digest() for path in own)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16] if own else None


def named_library(key: str, path: str | None) -> dict[str, str]:
    """With the stamp of conformance/targets/protocol/file_stamp.h, so that the host can hash it."""
    if path is None:
        return {}
    file = os.stat(path)
    stamp = f"{file.st_dev} {file.st_ino} {file.st_size} {int(file.st_ctime)}"
    return {key: os.path.abspath(path), f"{key}_stamp": stamp}


def greeting(adapter: ModuleType, path: Path) -> list[Item]:
    kernels = getattr(adapter, "KERNEL_LIBRARY", None)
    properties: dict[str, Any] = {
        "name": path.name,
        "python": platform.python_version(),
        **getattr(adapter, "IDENTITY", {}),
        **named_library("library", kernels),
        **named_library("delegate", getattr(adapter, "DELEGATE_LIBRARY", None)),
        "loaded_digest": loaded_digest(kernels or str(path)),
        "scope": getattr(adapter, "SCOPE", None),
        "profile": getattr(adapter, "PROFILE", None),
        "paths": getattr(adapter, "CODE_PATHS", None),
    }
    items = [text_item(Kind.Property, f"{k}={v}") for k, v in properties.items() if v is not None]
    forks = getattr(adapter, "FORK_SAFE", False)
    served = {Kind.Infer: hasattr(adapter, "infer"), Kind.Renew: forks}
    served |= {Kind.Room: True, Kind.Graph: True}
    return items + [Item(Kind.Serves, command) for command, serves in served.items() if serves]


def import_adapter(path: Path) -> ModuleType:
    """As if it were run as a script: its neighbours can be imported, and ours cannot."""
    ours = Path(__file__).resolve().parent
    sys.path[:] = [str(path.parent), *(entry for entry in sys.path if Path(entry) != ours)]
    sys.argv[:2] = [str(path)]
    loader = importlib.machinery.SourceFileLoader("lockstep_adapter", str(path))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec
    adapter = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(adapter)
    except Exception as error:
        sys.exit(f"cannot import {path}: {describe(error)}")
    if not callable(getattr(adapter, "load", None)):
        sys.exit(f"{path} does not define load(model)")
    return adapter


def take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the host's streams out of the adapter's reach, native code included."""
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, responses


def main() -> None:
    requests, responses = take_streams()
    faulthandler.enable(all_threads=False)
    path = Path(sys.argv[1]).absolute()
    adapter = import_adapter(path)
    responses.write(encode(greeting(adapter, path)))
    responses.flush()
    answer = partial(respond, adapter)
    serve(requests, responses, Child(answer) if getattr(adapter, "FORK_SAFE", False) else answer)


if __name__ == "__main__":
    main()
