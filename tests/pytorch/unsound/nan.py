"""Its inputs are outside its domain."""

import torch
from torch import nn

n = 64


class Model(nn.Module):
    def forward(self, x):
        return x.log()


def get_inputs():
    return [torch.randn(n)]


def get_init_inputs():
    return []
