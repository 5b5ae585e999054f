"""Only rounding errors are left."""

import torch
from torch import nn

n = 64


class Model(nn.Module):
    def forward(self, x):
        return (x - x.mean(1, keepdim=True)).mean(1)


def get_inputs():
    return [torch.rand(n, n)]


def get_init_inputs():
    return []
