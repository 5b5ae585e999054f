"""assay.run, tune and load, and what they return."""

import html.parser
import json
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import assay

STORED = Path(__file__).parents[1] / "stored"
QUICK = {"measure": {"rounds": 2, "iterations": 3}, "warmup": {"iterations": 1, "min_time": 0}, "ceilings": False}
KERNELS = """
void right(const float* a, const float* b, float* c, long n) { for (long i = 0; i < n; ++i) c[i] = a[i] + b[i]; }
void wrong(const float* a, const float* b, float* c, long n) { for (long i = 0; i < n; ++i) c[i] = a[i] - b[i]; }
"""


def suite_of(*names, **keys):
    solutions = [{"name": name, "source": "add.c", "entry": name, "args": ["a", "b", "c", "i64:n"]} for name in names]
    return {"benchmarks": [{"workload": "vector_add", "params": {"n": 100}, "solutions": solutions, **keys}]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    (folder / "add.c").write_text(KERNELS)
    (folder / "suite.yaml").write_text(json.dumps(suite_of("right", "wrong")))
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return assay.run(folder / "suite.yaml", out=folder / "saved", **QUICK)


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "assay", *arguments], capture_output=True, text=True)


def test_a_result_has_the_numbers_of_the_saved_document(results, folder):
    saved = json.loads((folder / "saved/results.json").read_text())["results"][0]
    right = results["right"]
    assert (right.status, right.verified, right.params["n"]) == ("ok", True, 100)
    assert right.median_ns == saved["time_ns"]["median"] > 0
    assert right.interval_ns == (saved["time_ns"]["ci_low"], saved["time_ns"]["ci_high"])
    assert len(right.samples_ns) == 6
    assert results[0] is results[right.id] is right


def test_a_wrong_answer_is_a_result_with_no_time(results):
    wrong = results["wrong"]
    assert (wrong.status, wrong.median_ns, wrong.speedup, wrong.samples_ns) == ("wrong", None, None, [])
    assert not wrong.verified
    assert "c[" in wrong.message
    assert results.failures == [wrong]


def test_printing_gives_the_table_of_the_command(results, folder):
    assert str(results) == command("report", folder / "saved").stdout.rstrip()


@pytest.mark.parametrize("saved", ["saved", "saved/results.json", "saved/journal.jsonl"])
def test_a_saved_run_loads_as_it_was(results, folder, saved):
    assert list(assay.load(folder / saved)) == list(results)


def test_a_run_that_was_cut_short_loads_and_says_so(results, folder, tmp_path):
    lines = (folder / "saved/journal.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "journal.jsonl").write_text("".join(lines[:-1]))
    loaded = assay.load(tmp_path)
    assert results.complete and not loaded.complete
    assert "cut short" in loaded._repr_html_()


def test_a_name_gives_the_winner_of_a_search_and_is_never_a_guess():
    tuned = assay.load(STORED / "0.1.0/tuned")
    assert tuned["fast"].id == "tick[n=500]/toy:0/fast[delay=3]"
    with pytest.raises(KeyError, match="The solutions are: fast, slow"):
        tuned["quick"]
    assert "fast" in tuned and "quick" not in tuned


def test_keywords_select_cases_and_a_dict_is_a_suite(folder, monkeypatch):
    monkeypatch.chdir(folder)
    results = assay.run(suite_of("right", "wrong"), params={"n": [8, 9]}, solutions=["right"], threads=1, **QUICK)
    assert [(case.solution, case.params["n"]) for case in results] == [("right", 8), ("right", 9)]
    assert results[0].document["method"]["threads"] == 1
    with pytest.raises(KeyError, match="has 2 cases"):
        results["right"]


def test_a_frame_has_a_row_for_each_case(results):
    frame = results.to_pandas().set_index("solution")
    assert frame.loc["right", "median_ns"] == results["right"].median_ns
    assert frame.loc["right", "metrics.gbps"] == results["right"].metrics["gbps"]
    assert math.isnan(frame.loc["wrong", "median_ns"])
    assert list(frame["params.n"]) == [100, 100]


class Page(html.parser.HTMLParser):
    def __init__(self, results):
        super().__init__()
        self.tags, self.bars, self.text = set(), [], ""
        self.feed(results._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if "height:10px" in (style := dict(attributes).get("style", "")):
            self.bars.append(int(style.removeprefix("width:").partition("px")[0]))

    def handle_data(self, data):
        self.text += data + "|"


def test_a_notebook_gets_bars_in_proportion_and_text_stays_text(results):
    right, wrong = (case.document for case in results)
    cases = [
        right | {"time_ns": {"median": 999.6, "ci_low": 900, "ci_high": 1050}, "converged": True},
        right | {"time_ns": {"median": 3998.4}, "converged": False, "warnings": ["a <b>warning"]},
        wrong | {"message": "<script>alert(1)</script>\x1b[2J\u202e"},
    ]
    page = Page(assay.Results(results.document | {"results": cases}, ""))
    assert page.bars == [48, 192]
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td", "div"}
    for text in ("1.00 µs|±10.0%", "~4.00 µs", "a <b>warning", r"wrong|<script>alert(1)</script>\x1b[2J\u202e"):
        assert text in page.text


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: assay.run("-absent.yaml"), "-absent.yaml"),
        (lambda: assay.run({"benchmarks": [{"workload": "vector_ad"}]}), "vector_add"),
        (lambda: assay.run("quick", mesure={"rounds": 1}), "mesure"),
        (lambda: assay.tune("quick", budget="soon"), "soon"),
        (lambda: assay.load(__file__), "suites_test.py"),
    ],
)
def test_bad_input_raises_the_message_of_the_program(call, says):
    with pytest.raises(assay.AssayError, match=says):
        call()


def test_the_command_passes_on_its_status_and_names_a_missing_program(monkeypatch):
    assert command("run", "absent.yaml").returncode == 2
    monkeypatch.setenv("ASSAY_PROGRAM", "/absent")
    assert "the program is not at /absent" in command("--version").stderr


def test_an_interrupt_stops_the_program_and_keeps_what_was_saved(folder, tmp_path):
    suite = suite_of("right") | {"measure": {"rounds": 1000, "iterations": 3}, "ceilings": False}
    script = f"import assay; assay.run({suite}, out={str(tmp_path)!r})"
    with subprocess.Popen([sys.executable, "-c", script], cwd=folder, stderr=subprocess.PIPE) as python:
        journal = tmp_path / "journal.jsonl"
        while python.poll() is None and not (journal.exists() and '"record":"round"' in journal.read_text()):
            time.sleep(0.02)
        (program,) = Path(f"/proc/{python.pid}/task/{python.pid}/children").read_text().split()
        python.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in python.communicate()[1]
    assert not os.path.exists(f"/proc/{program}")
    assert not assay.load(tmp_path).complete


def test_importing_assay_imports_no_large_library():
    script = "import assay, sys; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "assay.results" in imported
    assert not {"torch", "numpy", "pandas", "cloudpickle", "pytest"} & set(imported)
