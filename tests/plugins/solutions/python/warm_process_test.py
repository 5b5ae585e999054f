"""Workers that are forked from Python are supervised as any others."""

import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

HANGS = """
    import os, subprocess, time
    def hangs(a, b):
        child = subprocess.Popen(["sleep", "600"])
        with open("ids.new", "w") as ids: ids.write(f"{os.getpid()} {child.pid}")
        os.rename("ids.new", "ids")
        time.sleep(600)
    def right(a, b): return a + b
"""


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def note_starts(desk, before=""):
    """Returns the file that gets a line for each start of Python: its id and its last argument."""
    python = shlex.quote(desk.environment["ASSAY_PYTHON"])
    script = desk.write("python", f'#!/bin/sh\necho "$$ ${{3##*/}}" >> starts\n{before}\nexec {python} "$@"\n')
    script.chmod(0o755)
    desk.environment["ASSAY_PYTHON"] = str(script)
    return desk.write("starts", "")


def warm_processes(starts):
    return [line.split()[0] for line in starts.read_text().splitlines() if line.endswith("worker.so")]


def test_python_starts_once_for_a_run_and_solutions_share_no_worker(desk):
    desk.write(
        "k.py",
        """
        import numpy as np, os
        assert not hasattr(np, "touched")
        np.touched = True
        with open("workers", "a") as workers: print(os.getpid(), file=workers)
        def one(a, b): return a + b
        two = one
        """,
    )
    starts = note_starts(desk)
    solutions = desk.function("one"), "tuned", desk.function("two")
    results = desk.run(desk.vector_add(*solutions), measure={"rounds": 3, "iterations": 3})
    assert [each["status"] for each in results.values()] == ["ok"] * 3
    assert len(warm_processes(starts)) == 1
    assert len(set((desk.folder / "workers").read_text().split())) == 6
    wait_until(lambda: not is_running(warm_processes(starts)[0]))


def test_what_uses_no_python_starts_none_and_validate_runs_no_users_code(desk):
    starts = note_starts(desk)
    desk.expect(desk.run(desk.vector_add("tuned"))["tuned"], "ok")
    for words in (
        ["validate", "suite.yaml"],
        ["list", "plugins"],
        ["list", "solutions"],
        ["run", "quick", "--dry-run"],
    ):
        assert desk.assay(*words).returncode == 0
    assert starts.read_text() == ""
    desk.write("k.py", "import torch\nopen('ran', 'w')")
    desk.suite(desk.vector_add(desk.function("add")))
    assert desk.assay("validate", "suite.yaml").returncode == 0
    assert not warm_processes(starts) and not (desk.folder / "ran").exists()


def test_a_hang_costs_one_case_and_takes_its_children_with_it(desk):
    desk.write("k.py", HANGS)
    results = desk.run(desk.vector_add(desk.function("hangs"), timeout="2s"), desk.vector_add(desk.function("right")))
    desk.expect(results["hangs"], "timeout", "running the operation")
    desk.expect(results["right"], "ok")
    wait_until(lambda: not any(map(is_running, (desk.folder / "ids").read_text().split())))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_the_supervisor(desk, ending):
    desk.write("k.py", HANGS)
    desk.suite(desk.vector_add(desk.function("hangs")))
    starts = note_starts(desk)
    with subprocess.Popen([desk.program, "run", "suite.yaml"], cwd=desk.folder, env=desk.environment) as supervisor:
        try:
            wait_until((desk.folder / "ids").exists)
        finally:
            supervisor.send_signal(ending)
    ours = (desk.folder / "ids").read_text().split() + warm_processes(starts)
    assert len(ours) == 3
    wait_until(lambda: not any(map(is_running, ours)))


def test_a_warm_process_that_dies_is_started_again(desk):
    desk.write(
        "k.py",
        """
        import os, time
        warm = [int(line.split()[0]) for line in open("starts") if "worker.so" in line]
        if len(warm) == 1:
            os.kill(warm[0], 9)
            while ") Z" not in open(f"/proc/{warm[0]}/stat").read(): time.sleep(0.01)
        def add(a, b): return a + b
        """,
    )
    starts = note_starts(desk)
    desk.expect(desk.run(desk.vector_add(desk.function("add")), measure={"rounds": 2, "iterations": 3})["add"], "ok")
    assert len(warm_processes(starts)) == 2


def test_a_python_that_cannot_start_fails_only_its_own_cases(desk):
    desk.write("k.py", HANGS)
    note_starts(desk, '[ "$3" = helper ] || { echo "no room" >&2; exit 7; }')
    results = desk.run(desk.vector_add(desk.function("right"), "tuned"))
    desk.expect(results["right"], "failed", "exited with status 7 as it started", "no room")
    desk.expect(results["tuned"], "ok")


def test_a_missing_python_is_named(desk):
    desk.write("k.py", HANGS)
    desk.suite(desk.vector_add(desk.function("right")))
    desk.environment["ASSAY_PYTHON"] = "no-such-python"
    ended = desk.assay("run", "suite.yaml")
    assert ended.returncode == 2 and "there is no no-such-python" in ended.stderr


def test_a_python_without_pytorch_skips_its_cases(desk):
    desk.write("k.py", "import torch\ndef add(a, b): return a + b")
    python = shlex.quote(os.path.realpath(desk.environment["ASSAY_PYTHON"]))
    note_starts(desk, f'exec {python} -S "$@"')
    desk.expect(desk.run(desk.vector_add(desk.function("add")))["add"], "skipped", "has no torch")


def test_a_wrapper_starts_python_itself(desk):
    desk.write("k.py", "import os\ndef add(a, b):\n  print('under', os.environ['TOOL'])\n  return a + b")
    desk.suite(desk.vector_add(desk.function("add")))
    ended = desk.assay("run", "suite.yaml", "--wrap", "env TOOL=profiler")
    assert ended.returncode == 0 and "under profiler" in ended.stderr
