"""An edit to a Python file, or to one that it imports, is noticed as one to any source is."""

import json
import shutil

import pytest

FILES = {
    "kernels/__init__.py": "",
    "kernels/k.py": "from . import steps\ndef add(a, b, K):\n import sibling\n return steps.plus(a, b) + sibling.NIL\n",
    "kernels/steps.py": "from spaces.inner.deep import plus\n",
    "kernels/sibling.py": "NIL = 0\n",
    "spaces/inner/deep.py": "def plus(a, b): return a + b\n",
}


@pytest.fixture
def project(desk):
    for name, text in (FILES | {"kernels/unused.py": ""}).items():
        desk.write(name, text)
    desk.suite(desk.vector_add(desk.function("add", "kernels/k.py", knobs={"K": [1, 2]})))
    return desk


def test_resume_refuses_after_an_edit_to_any_file_that_is_imported(project):
    assert project.assay("run", "suite.yaml", "--out", "saved").returncode == 0
    project.write("kernels/unused.py", "# edited")
    assert project.assay("run", "suite.yaml", "--out", "saved", "--resume").returncode == 0
    for name, text in FILES.items():
        project.write(name, text + "# edited\n")
        ended = project.assay("run", "suite.yaml", "--out", "saved", "--resume")
        assert ended.returncode == 2 and name in ended.stderr
        project.write(name, text)


def test_tuned_knobs_say_when_an_import_has_changed_since(project):
    assert project.assay("tune", "suite.yaml", "--out", "tuned").returncode == 0
    assert "tune" not in project.assay("run", "suite.yaml", "--tuned", "tuned/tuned.json").stderr
    project.write("kernels/sibling.py", "NIL = 0.0\n")
    assert "tune" in project.assay("run", "suite.yaml", "--tuned", "tuned/tuned.json").stderr


def test_the_gate_runs_each_side_with_its_own_imports(project, tmp_path_factory):
    old = shutil.copytree(project.folder, tmp_path_factory.mktemp("gate") / "old")
    project.write("spaces/inner/deep.py", "def plus(a, b): return a - b\n")
    ended = project.assay("run", "suite.yaml", "--against", str(old), "--format", "json")
    assert ended.returncode == 1, ended.stderr
    assert [each["verdict"] for each in json.loads(ended.stdout)["cases"]] == ["broken"] * 2


def test_an_edit_between_rounds_fails_the_case(desk):
    desk.write("k.py", "open(__file__, 'a').write('#')\ndef add(a, b): return a + b\n")
    result = desk.run(desk.vector_add(desk.function("add")), measure={"rounds": 2, "iterations": 3})["add"]
    desk.expect(result, "failed", "edited before round 2")


def test_a_reference_and_a_solution_may_each_have_a_module_of_one_name(desk):
    for folder, body in (("one", "def f(x): return 2 * x"), ("two", "def g(x): return x + x")):
        desk.write(f"{folder}/utils.py", body)
        desk.write(f"{folder}/k.py", f"from utils import {body[4]} as twice")
    call = {"entry": "twice", "args": ["x"], "returns": ["y"]}
    tensors = {"x": {"role": "in", "shape": [20]}, "y": {"role": "out", "shape": [20]}}
    workload = {"name": "w", "tensors": tensors, "reference": {"source": "one/k.py"} | call}
    results = desk.run(
        {"workload": "w", "solutions": [{"name": "s", "source": "two/k.py"} | call]}, workloads=[workload]
    )
    desk.expect(results["s"], "ok")
