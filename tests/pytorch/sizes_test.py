import pytest

from assay._worker.api import Invalid
from assay.models.sizes import SizedFile

TEXT = """# Größen
height = width = 2048
height, width = 32, 16 * 4
kernel: tuple = (3, -5)
scale = 0.5
shape = (height, width)
total = 3
total += 1
name = "text"
"""
SIZES = {"height": 32, "width": 64, "kernel_0": 3, "kernel_1": -5, "scale": 0.5}


@pytest.mark.parametrize(
    "saved", [TEXT.encode(), TEXT.encode("utf-8-sig"), TEXT.replace("\n", "\r\n").encode(), TEXT.rstrip().encode()]
)
def test_sizes_are_read_and_overridden_however_the_file_is_saved(tmp_path, saved):
    (tmp_path / "p.py").write_bytes(saved)
    file = SizedFile(str(tmp_path / "p.py"))
    assert file.sizes == SIZES
    module = file.run({"width": 7, "kernel_1": 9})
    assert (module.shape, module.kernel, module.total) == ((32, 7), (3, 9), 4)


def test_utf16_is_named(tmp_path):
    (tmp_path / "p.py").write_bytes(TEXT.encode("utf-16"))
    with pytest.raises(Invalid, match="UTF-16"):
        SizedFile(str(tmp_path / "p.py"))
