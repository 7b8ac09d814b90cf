"""A training step as one CUDA graph. Launching its many small kernels one by one takes longer than running them."""

from collections.abc import Callable

import torch
from torch import Tensor

_PLAIN_CALLS = 3


class Replayed:
    """On the CPU, and until the optimizers have made their state, this only calls the function."""

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self._function = function
        self._calls = 0

    def __call__(self, *tensors: Tensor) -> Tensor:
        self._calls += 1
        if not tensors[0].is_cuda or self._calls <= _PLAIN_CALLS:
            return self._function(*tensors)
        if self._calls == _PLAIN_CALLS + 1:
            self._inputs, self._graph = tensors, torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._output = self._function(*tensors)
        for fixed, given in zip(self._inputs, tensors, strict=True):
            fixed.copy_(given)
        self._graph.replay()
        return self._output.clone()
