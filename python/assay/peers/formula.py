"""A workload's answer in PyTorch's terms."""

from collections.abc import Callable
from dataclasses import dataclass

import torch


@dataclass
class Formula:
    """Its functions close over the job's tensors."""

    output: str
    compute: Callable[[], torch.Tensor]  # Returns the output, which it allocates.
    write: Callable[[], object] | None = None  # The same into the output, where PyTorch has an `out` argument.
    # Whether the compiler generates the kernel that stores the answer, so that a copy into the output costs nothing.
    fuses_store: bool = False
    repack: Callable[[], None] | None = None
    synchronises: bool = False
    eager_only: str = ""  # Why torch.compile cannot trace it.


def set_precision(tf32: bool) -> None:
    """By default a GPU's convolutions take TF32 for f32, and its products may add partial sums in 16 bits."""
    torch.backends.cudnn.allow_tf32 = tf32
    torch.backends.cuda.matmul.allow_tf32 = tf32
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
