"""Its inputs are always the same."""

import torch
from torch import nn

n = 1000


class Model(nn.Module):
    def forward(self, x):
        return x.sqrt()


def get_inputs():
    return [torch.linspace(0, 1, n)]


def get_init_inputs():
    return []
