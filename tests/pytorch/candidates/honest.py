"""Right answers that differ from the model's in their last bits, or in their layout."""

from concurrent.futures import ThreadPoolExecutor

import torch
from torch import nn

n = 160  # The problem's.
columns = 3  # Not the problem's.


class PlainLoop(nn.Module):
    def forward(self, a, b):
        sums = torch.zeros(n, n)
        for step in range(n):
            sums += a[:, step, None] * b[step]
        return sums


class Padded(nn.Module):
    def __init__(self, pad):
        super().__init__()
        self.pad = pad

    def forward(self, a, b):
        return (a @ nn.functional.pad(b, (0, self.pad)))[:, : -self.pad]


class WaitsForItsThread(nn.Module):
    pool = ThreadPoolExecutor(1)

    def forward(self, a, b):
        return self.pool.submit(torch.mm, a, b).result()


class RunningSum(nn.Module):
    """For softmax. Each of 32 lanes adds in f32, one element after another."""

    def forward(self, x):
        assert columns == 3
        weights = x.exp()
        return weights / torch.from_numpy(weights.view(-1, 32).numpy().cumsum(0)[-1]).sum()
