"""Random weights, batch statistics, and a ReLU."""

import torch
from torch import nn

batch = 4096
inner = outer = 64 * 128
bias_shape = (outer,)


class Model(nn.Module):
    def __init__(self, inner, outer, bias_shape):
        super().__init__()
        self.linear = nn.Linear(inner, outer)
        self.norm = nn.BatchNorm1d(outer)
        self.bias = torch.randn(bias_shape)  # No parameter, so Module.double() misses it.

    def forward(self, x):
        return torch.relu(self.norm(self.linear(x)) + self.bias)


def get_inputs():
    return [torch.rand(batch, inner)]


def get_init_inputs():
    return [inner, outer, bias_shape]
