"""What the peers of `lockstep bench` have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Positions among the inputs of LiteRT's LSTM: x, the input gate's tensors, and the cell state.
X, W, R, BIAS, C, BIDIRECTIONAL_C = 0, 1, 5, 12, 19, 36
Y = -1  # among the scales and zero points
BACKWARD = 17  # from a tensor of the forward direction to that of the backward one
BIDIRECTIONAL_INPUTS = 48


@dataclass
class Runner:
    version: str
    invoke: Callable[[], object]
    output: Callable[[], Array]


class Lstm:
    """An LSTM without options, in real numbers, from the files that peers.cc describes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scales = np.load(folder / "scales.npy")
        self.zero_points = np.load(folder / "zero_points.npy")
        self.directions = 2 if len(self.scales) > BIDIRECTIONAL_INPUTS else 1
        self.has_byte_weights = bool(self.scales[W])
        self.is_integer = bool(self.scales[X])
        self.cells = len(self.real(BIAS))
        # Time-major. A batch-major x has one row, so only its shape differs.
        batch = self.real(C if self.directions == 1 else BIDIRECTIONAL_C).size // self.cells
        x = self.real(X)
        self.x = x.reshape(-1, batch, x.shape[-1])

    def real(self, position: int) -> Array:
        codes: Array = np.load(self.folder / f"operand{position}.npy").astype(np.float32)
        scale = self.scales[position]
        return (codes - self.zero_points[position]) * scale if scale else codes

    def stack(self, first: int, order: tuple[int, ...]) -> Array:
        """[direction, gate, cell, ...]. LiteRT's gates are input, forget, cell and output."""
        starts = range(first, first + BACKWARD * self.directions, BACKWARD)
        return np.array([[self.real(start + gate) for gate in order] for start in starts])


def seven_bit_scales(weights: Array, axis: tuple[int, ...]) -> Array:
    """Both peers' 8-bit products saturate on AVX2 if the weights have more bits than this."""
    scales: Array = np.maximum(np.abs(weights).max(axis=axis) / 63, 1e-30, dtype=np.float32)
    return scales
