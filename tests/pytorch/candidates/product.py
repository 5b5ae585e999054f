"""The problem that unfair.py cheats on."""

import torch
from torch import nn

n = 160


class Model(nn.Module):
    def forward(self, a, b):
        return a @ b


def get_inputs():
    return [torch.rand(n, n), torch.rand(n, n)]


def get_init_inputs():
    return []
