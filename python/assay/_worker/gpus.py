"""Has PyTorch work on the backend's device and stream. Both use the device's primary context."""

import sys

from .api import Unavailable
from .tensors import need


def make_current(backend: str, device: int, stream: int) -> None:
    torch = need("torch")
    if getattr(torch.version, backend, None) is None:
        raise Unavailable(f"PyTorch {torch.__version__} in {sys.executable} is not built for {backend}")
    if backend == "hip":
        _require_one_hip_runtime()
    if not torch.cuda.is_available():
        raise Unavailable(f"PyTorch {torch.__version__} cannot use this device; the driver may be too old for it")
    torch.cuda.set_device(device)
    torch.cuda.set_stream(torch.cuda.ExternalStream(stream, device))


def _require_one_hip_runtime() -> None:
    """PyTorch's wheels bring a runtime of their own, and a stream of one runtime means nothing to another."""
    with open("/proc/self/maps") as maps:
        loaded = sorted({line.split(maxsplit=5)[-1].strip() for line in maps if "/libamdhip64.so" in line})
    if len(loaded) > 1:
        raise Unavailable(f"assay and PyTorch use two HIP runtimes, {' and '.join(loaded)}; give both the same one")
