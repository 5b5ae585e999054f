"""Every element of the answer is near zero."""

import torch
from torch import nn

rows = 4096
columns = 400_000


class Model(nn.Module):
    def forward(self, x):
        return torch.softmax(x, 1)


def get_inputs():
    return [torch.rand(rows, columns)]


def get_init_inputs():
    return []
