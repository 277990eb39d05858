"""Computes nothing, for overhead.cc. The largest input stands in for the output and the state."""

from typing import Any

from numpy.typing import NDArray


class Runner:
    def __init__(self) -> None:
        self.tensors: dict[int, NDArray[Any]] = {}

    def write(self, tensor: int, value: NDArray[Any]) -> None:
        self.tensors[tensor] = value

    def invoke(self) -> None:
        pass

    def read(self, tensor: int) -> NDArray[Any]:
        if tensor in self.tensors:
            return self.tensors[tensor]
        return max(self.tensors.values(), key=lambda value: value.size)

    def reset(self) -> None:
        pass


def load(model: bytes) -> Runner:
    return Runner()
