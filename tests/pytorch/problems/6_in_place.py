"""It overwrites its input."""

import torch
from torch import nn

n = 2**24


class Model(nn.Module):
    def forward(self, x):
        return x.mul_(3).sub_(1)


def get_inputs():
    return [torch.rand(n)]


def get_init_inputs():
    return []
