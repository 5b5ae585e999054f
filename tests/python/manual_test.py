"""The Python of README.md and docs/python.md, as a reader would paste it into a file."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "prints"),
    [("README.md", ["2 answers verified"]), ("docs/python.md", ["is NaN", "{'BLOCK': ", "metrics.gflops"])],
)
def test_the_examples_run_as_a_script(page, prints, tmp_path):
    (tmp_path / "script.py").write_text("\n".join(examples(page)))
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert [each for each in prints if each not in printed] == [], printed


def test_the_example_of_the_fixture_passes(tmp_path):
    (tmp_path / "test_it.py").write_text(examples("docs/python.md")[-1])
    printed = subprocess.check_output([sys.executable, "-m", "pytest", "-p", "assay.pytest_plugin"], cwd=tmp_path)
    assert b"1 passed" in printed
