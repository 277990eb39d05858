"""Turns a user's .npy files into what a model's inputs take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Details = dict[str, Any]  # of an input, as LiteRT's interpreter gives them
MAX_ELEMENTS = 1 << 26  # as in size_limits.h


class BadInput(Exception):
    pass


def describe(dtype: Any, shape: Any) -> str:
    sizes = ",".join("?" if size < 0 else str(size) for size in shape)
    return f"{np.dtype(dtype).name}[{sizes}]"


def describe_input(details: Details) -> str:
    return f"'{details['name']}' ({describe(details['dtype'], details['shape_signature'])})"


def read(path: str) -> Array:
    try:
        # Mapping checks the header's size against the file's before anything is allocated.
        value: Array = np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call]
    except OSError as error:
        raise BadInput(f"cannot be read: {error.strerror}") from error
    except (ValueError, OverflowError) as error:
        raise BadInput(f"is not a whole .npy file of one array: {error}") from error
    if value.dtype.kind not in "biuf":
        raise BadInput(f"holds {value.dtype}, not real numbers")
    if value.size > MAX_ELEMENTS:
        raise BadInput(f"is past the limit of {MAX_ELEMENTS} elements")
    return value


def shaped(value: Array, details: Details) -> Array:
    """One example may come without the axis of the batch."""
    declared = tuple(details["shape_signature"])
    for shape in (value.shape, (1, *value.shape)):
        if len(shape) == len(declared) and all(
            said in (-1, size) for said, size in zip(declared, shape, strict=True)
        ):
            return value.reshape(shape)
    found = describe(value.dtype, value.shape)
    raise BadInput(f"is {found}, which does not fit the input {describe_input(details)}")


def quantized(value: Array, details: Details, notes: list[str]) -> Array:
    """As LiteRT's QUANTIZE does it."""
    name, limits = describe_input(details), np.iinfo(details["dtype"])
    if value.dtype.kind != "f":
        raise BadInput(
            f"holds {value.dtype.name}, which could be codes or real values of the input {name}: "
            f"save codes as {limits.dtype.name}, or real values as floats"
        )
    if np.isnan(value).any():
        raise BadInput(f"holds NaN, which the input {name} has no code for")
    scale, zero_point = details["quantization"]
    ratios = (value.astype(np.float32) / np.float32(scale)).astype(np.float64)
    codes = np.trunc(ratios + np.copysign(0.5, ratios)) + zero_point
    note = (
        f"was quantized for the input {name}, with the scale {scale:g} and zero point {zero_point}"
    )
    if outside := np.count_nonzero((codes < limits.min) | (codes > limits.max)):
        note += f"; {outside} of its {value.size} values lie outside that range, and were clipped"
    notes.append(note)
    return np.asarray(np.clip(codes, limits.min, limits.max), limits.dtype)


def converted(value: Array, details: Details, notes: list[str]) -> Array:
    dtype = np.dtype(details["dtype"])
    if dtype.kind in "iu" and details["quantization"][0] != 0 and value.dtype.name != dtype.name:
        return quantized(value, details, notes)
    result = np.array(value, dtype, order="C")
    # A float may be rounded, but not to infinity.
    kept = np.isfinite(result) == np.isfinite(value) if dtype.kind == "f" else result == value
    if not np.all(kept):
        raise BadInput(f"holds values that the input {describe_input(details)} cannot hold")
    return result


def fitted(paths: list[str], inputs: list[Details], notes: list[str]) -> list[Array]:
    """A value for each input. `notes` gets what the user should know of their conversion."""
    if not inputs:
        raise BadInput("the model has no input, so leave --model-input out")
    if len(paths) != len(inputs):
        names = ", ".join(describe_input(details) for details in inputs)
        raise BadInput(
            f"--model-input needs a file for each input and got {len(paths)}; in order: {names}"
        )
    values = []
    for path, details in zip(paths, inputs, strict=True):
        own: list[str] = []
        try:
            with np.errstate(all="ignore"):
                values.append(converted(shaped(read(path), details), details, own))
        except BadInput as error:
            raise BadInput(f"{path} {error}") from error
        notes += [f"{path} {note}" for note in own]
    return values
