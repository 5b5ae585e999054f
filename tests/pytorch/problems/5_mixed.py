"""Integers, booleans, a number, a transposed input, and several outputs. Its two sizes must be equal."""

import torch
from torch import nn

rows = 8192
columns = 8192


class Model(nn.Module):
    def forward(self, x, labels, scale, mask):
        loss = nn.functional.cross_entropy(x, labels) * scale
        return loss, {"places": (x * mask).argmax(1), "large": x > 0.5}, x.T + x


def get_inputs():
    return [torch.rand(columns, rows).T, torch.randint(0, columns, (rows,)), 2.5, torch.rand(rows, columns) > 0.1]


def get_init_inputs():
    return []
