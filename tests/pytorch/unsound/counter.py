"""It remembers its calls."""

import torch
from torch import nn

n = 64


class Model(nn.Module):
    calls = 0

    def forward(self, x):
        self.calls += 1
        return x * self.calls


def get_inputs():
    return [torch.rand(n)]


def get_init_inputs():
    return []
