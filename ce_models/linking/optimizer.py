"""The optimization loop that the word vectors and the ranker share."""

from collections.abc import Callable, Sequence

import torch
from torch.optim.adamw import adamw


def minimize_loss[Batch](
    compute_loss: Callable[[Batch], torch.Tensor],
    batches: Sequence[Batch],
    parameters: list[torch.Tensor],
    learning_rate: float,
    weight_decay: float = 0,
) -> None:
    """Take one AdamW step for each of `batches`, with a learning rate that falls linearly to zero.

    The optimizer classes import `torch._dynamo` and Triton, which takes seconds and prints leak reports at exit.
    """
    means, variances = ([torch.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    step_counts = [torch.zeros(()) for _ in parameters]
    for step, batch in enumerate(batches):
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(compute_loss(batch), parameters)]
        with torch.no_grad():
            adamw(
                parameters,
                gradients,
                means,
                variances,
                [],
                step_counts,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=learning_rate * (1 - step / len(batches)),
                weight_decay=weight_decay,
                eps=1e-8,
                maximize=False,
            )
