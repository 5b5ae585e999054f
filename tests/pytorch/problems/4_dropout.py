"""It is random in training mode."""

import torch
from torch import nn

n = 2**24


class Model(nn.Module):
    def forward(self, x):
        return nn.functional.dropout(x, 0.5, self.training).tanh()


def get_inputs():
    return [torch.randn(n)]


def get_init_inputs():
    return []
