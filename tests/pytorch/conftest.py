import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
QUICKLY = {
    "ceilings": False,
    "sensors": False,
    "threads": 1,
    "timeout": "10min",
    "warmup": {"iterations": 1, "min_time": 0},
    "measure": {"rounds": 1, "strategy": "fixed", "iterations": 5, "min_time": 0},
}


class Program:
    def __init__(self, folders):
        self._folders = folders

    def __call__(self, *arguments, **environment):
        command = [os.environ["ASSAY_PROGRAM"], *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)

    def suite(self, **keys):
        """Its relative paths start in this folder."""
        for part in [*keys.get("workloads", []), *(s for b in keys["benchmarks"] for s in b.get("solutions", []))]:
            if isinstance(part, dict) and "model" in part:
                part.setdefault("folder", str(HERE))
        path = self._folders.mktemp("suite") / "suite.yaml"
        path.write_text(json.dumps(QUICKLY | keys))
        return path

    def run(self, *flags, **keys):
        """The results document, with the saved run's folder as `out`."""
        suite = self.suite(**keys)
        out = suite.parent / "out"
        ended = self("run", suite, "--out", out, *flags)
        assert (out / "results.json").exists(), ended.stderr
        return json.loads((out / "results.json").read_text()) | {"out": out}


@pytest.fixture(scope="session")
def assay(tmp_path_factory):
    return Program(tmp_path_factory)
