"""The fixture assay_bench, in a pytest of its own."""

import subprocess
import sys
from xml.etree import ElementTree

TESTS = """
import numpy as np
import pytest

def negated(x):
    return 0 - x

@pytest.mark.parametrize("function", [negated, abs, lambda x: 1 / 0], ids=["right", "wrong", "raises"])
def test(assay_bench, function):
    results = assay_bench({"mine": function}, inputs=(np.linspace(1, 2, 9),), reference=negated, measure={"rounds": 1})
    assert results["mine"].median_ns > 0
"""


def test_a_wrong_or_failing_function_fails_its_test(tmp_path):
    (tmp_path / "test_mine.py").write_text(TESTS)
    subprocess.run([sys.executable, "-m", "pytest", "-p", "assay.pytest_plugin", "--junitxml=out.xml"], cwd=tmp_path)
    cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    outcomes = {case.get("name"): " ".join(each.get("message") for each in case) for case in cases}
    assert outcomes["test[right]"] == ""
    assert "mine: wrong" in outcomes["test[wrong]"]
    assert "ZeroDivisionError" in outcomes["test[raises]"]
