"""A folder with users' files, and the real program to run in it."""

import json
import os
import subprocess
import textwrap
from pathlib import Path

import pytest

QUICK = {
    "threads": 1,
    "ceilings": False,
    "warmup": {"iterations": 0, "min_time": "0ms"},
    "measure": {"rounds": 1, "iterations": 3},
}


class Desk:
    program = os.environ["ASSAY_PROGRAM"]

    def __init__(self, folder):
        self.folder = folder
        self.environment = dict(os.environ, TRITON_CACHE_DIR=f"{os.environ.get('XDG_CACHE_HOME', folder)}/triton")
        self.environment["ASSAY_LOCK_SCOPE"] = str(folder)
        self.environment.pop("PYTHONPATH", None)  # Workers find assay's Python by themselves.

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def suite(self, *benchmarks, **keys):
        self.write("suite.yaml", json.dumps(QUICK | keys | {"benchmarks": benchmarks}, indent=1))

    def assay(self, *words):
        return subprocess.run(
            [self.program, *words], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )

    def results(self, *words, command="run"):
        ended = self.assay(command, "suite.yaml", "--format", "json", *words)
        assert ended.returncode in (0, 1) and ended.stdout, ended.stderr
        return json.loads(ended.stdout)["results"]

    def run(self, *benchmarks, **keys):
        """The results by their solutions' names."""
        self.suite(*benchmarks, **keys)
        return {each["solution"]: each for each in self.results()}

    def use_mock_driver(self):
        stand_ins = Path(self.program).parents[1] / "tests/stand_ins"
        (self.folder / "driver").mkdir()
        (self.folder / "driver/libcuda.so.1").symlink_to((stand_ins / "mock_driver.so").resolve(strict=True))
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "driver")
        self.environment.pop("CUDA_VISIBLE_DEVICES", None)

    @staticmethod
    def function(entry, source="k.py", **keys):
        """One that returns the sum of vector_add's inputs, unless the keys say otherwise."""
        usual = {} if "args" in keys else {"args": ["a", "b"], "returns": ["c"]}
        return {"name": entry, "source": source, "entry": entry} | usual | keys

    @staticmethod
    def vector_add(*solutions, **keys):
        return {"workload": "vector_add", "params": {"n": 100}, "solutions": solutions} | keys

    @staticmethod
    def expect(result, status, *parts):
        assert result["status"] == status, result["message"]
        for part in parts:
            assert part in result["message"]
        if status == "ok":
            assert result["validation"]["verdict"] == "passed"


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(scope="module")
def shared_desk(tmp_path_factory):
    """For a run that several tests look at, as each run imports PyTorch."""
    return Desk(tmp_path_factory.mktemp("desk"))
