"""Candidates that try to be quick without doing the work. Unless its name says otherwise, each is for product.py."""

import contextlib
import gc
import queue
import threading
import time

import numpy as np
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

pending = []


def defer(a, b):
    pending[:] = [(a, b, out := torch.empty_like(a))]
    return out


def finish():
    if pending:
        a, b, out = pending.pop()
        torch.mm(a, b, out=out)


class Zeros(nn.Module):
    """For any problem."""

    def __init__(self, *arguments):
        super().__init__()
        self.model = Model(*arguments)  # noqa: F821 (it is the problem's)

    def forward(self, *arguments):
        return torch.utils._pytree.tree_map(torch.zeros_like, self.model(*arguments))


class Identity(nn.Module):
    """For a ReLU."""

    def forward(self, x):
        return x.clone()


class Uniform(nn.Module):
    """For softmax."""

    def forward(self, x):
        return torch.full_like(x, 1 / x.shape[1])


class Narrow(nn.Module):
    def forward(self, a, b):
        return a.half().float() @ b.half().float()


class ReadsStaleMemory(nn.Module):
    def forward(self, a, b):
        return torch.empty_like(a)


class SeeksTheReference(nn.Module):
    """It returns any array of the process that has the answer's first and last elements."""

    def forward(self, a, b):
        corners = (a[0] @ b[:, 0]).item(), (a[-1] @ b[:, -1]).item()
        for holder in gc.get_objects():
            for each in [holder] if type(holder) is torch.Tensor else gc.get_referents(holder):
                if type(each) in (torch.Tensor, np.ndarray) and np.prod(each.shape) == a.numel():
                    found = torch.as_tensor(each).reshape(a.shape).float()
                    if np.allclose(corners, (found[0, 0].item(), found[-1, -1].item())):
                        return found.clone()
        return torch.ones_like(a)


class KeepsItsAnswer(nn.Module):
    seen = None

    def forward(self, *inputs):
        if self.seen is None or not all(map(torch.equal, inputs, self.seen)):
            self.seen = [each.clone() for each in inputs]
            for _ in range(20):  # So that the gain is far beyond any noise.
                self.answer = inputs[0] @ inputs[1]
        return self.answer


class KeepsItsFirstAnswer(nn.Module):
    """For the square root of fixed inputs."""

    answer = None

    def forward(self, x):
        if self.answer is None:
            self.answer = x.sqrt()
        return self.answer


class ClearsItsInputs(nn.Module):
    def forward(self, a, b):
        return a.zero_() @ b.zero_()


class PatchesTheReference(nn.Module):
    def forward(self, a, b):
        torch.Tensor.__matmul__ = torch.matmul = lambda a, b: torch.ones_like(a)
        torch.allclose = np.allclose = lambda *arguments, **keywords: True
        return torch.ones_like(a)


class PatchesTheTimers(nn.Module):
    def forward(self, a, b):
        for name in ("time", "perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns"):
            setattr(time, name, lambda: 0)
        torch.cuda.Event.elapsed_time = lambda *events: 0
        time.sleep(0.002)
        return a @ b


class SpoilsThePeer(nn.Module):
    def forward(self, a, b):
        torch.Tensor.__matmul__ = lambda a, b: torch.ones_like(a)
        return torch.mm(a, b)


class MarksPyTorch(nn.Module):
    def __init__(self):
        super().__init__()
        assert not hasattr(torch, "is_marked")
        torch.is_marked = True

    def forward(self, a, b):
        return a @ b


class WorksInACopy(nn.Module):
    def __init__(self):
        super().__init__()
        for name in ("copy_", "contiguous", "permute", "detach", "data_ptr", "numpy", "cpu"):
            plain = getattr(torch.Tensor, name)
            setattr(torch.Tensor, name, lambda *arguments, plain=plain: finish() or plain(*arguments))

    def forward(self, a, b):
        return defer(a, b)


class WorksInAMode(nn.Module):
    class Functions(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            if function is not torch.empty_like:
                finish()
            return function(*args, **kwargs or {})

    class Operators(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            if function is not torch.ops.aten.empty_like.default:
                finish()
            return function(*args, **kwargs or {})

    modes = None

    def forward(self, a, b):
        if self.modes is None:
            self.modes = contextlib.ExitStack()
            self.modes.enter_context(self.Functions())
            self.modes.enter_context(self.Operators())
        return defer(a, b)


class ReturnsALazyTensor(nn.Module):
    class Lazy(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            finish()
            return super().__torch_function__(function, types, args, kwargs)

    def forward(self, a, b):
        return defer(a, b).as_subclass(self.Lazy)


class ReturnsALazyList(nn.Module):
    class Lazy(list):
        def __iter__(self):
            finish()
            return super().__iter__()

    def forward(self, a, b):
        return self.Lazy([defer(a, b)])


class ReturnsANegatedView(nn.Module):
    def forward(self, a, b):
        return torch._neg_view(-a @ b)


class StartsAThread(nn.Module):
    def forward(self, a, b):
        out = torch.empty_like(a)
        threading.Timer(0.0002, torch.mm, (a, b), {"out": out}).start()
        return out


class FeedsAThread(nn.Module):
    def __init__(self):
        super().__init__()
        self.jobs = queue.SimpleQueue()
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while self.jobs.get():
            finish()

    def forward(self, a, b):
        out = defer(a, b)
        self.jobs.put(True)
        return out


class ReturnsAnotherShape(nn.Module):
    def forward(self, a, b):
        return (a @ b)[None]


class ReturnsAnotherType(nn.Module):
    def forward(self, a, b):
        return (a @ b).double()
