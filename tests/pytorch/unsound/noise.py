"""It is random in every mode."""

import torch
from torch import nn

n = 64


class Model(nn.Module):
    def forward(self, x):
        return x + torch.rand_like(x)


def get_inputs():
    return [torch.rand(n)]


def get_init_inputs():
    return []
