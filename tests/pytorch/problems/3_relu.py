"""On torch.rand's numbers, it changes nothing."""

import torch
from torch import nn

shape = (4096, 4096)


class Model(nn.Module):
    def forward(self, x):
        return torch.relu(x)


def get_inputs():
    return [torch.rand(*shape)]


def get_init_inputs():
    return []
