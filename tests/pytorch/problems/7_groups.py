"""With one channel in each group, the answer would be zero."""

import torch
from torch import nn

batch, channels = 1024, 8192
num_groups = 512


class Model(nn.Module):
    def forward(self, x):
        return nn.functional.group_norm(x, num_groups)


def get_inputs():
    return [torch.rand(batch, channels)]


def get_init_inputs():
    return []
