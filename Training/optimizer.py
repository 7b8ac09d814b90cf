"""Muon: momentum, orthogonalized for each layer, which learns more from each step than Adam does.

PyTorch's own version takes only matrices, and computes in a number format that most CPUs emulate.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.92


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: Iterable[Tensor], lr: Tensor, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                if not self.state[kernel]:
                    self.state[kernel]["momentum"] = torch.zeros_like(kernel)
                momentum = self.state[kernel]["momentum"]
                momentum.lerp_(kernel.grad, 1 - _MOMENTUM)
                update = _orthogonalized(kernel.grad.lerp(momentum, _MOMENTUM).reshape(len(kernel), -1))
                kernel.mul_(1 - group["lr"] * group["weight_decay"]).sub_(group["lr"] * update.view(kernel.shape))


def _orthogonalized(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring all singular values near 1."""
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix
