from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROBLEMS = sorted(each.stem for each in HERE.glob("problems/*.py"))
FOLDER = {"name": "folder", "model": "problems/{problem}.py", "params": {"shrink_to": "32KiB"}}
UNSOUND = {
    "zero": "so any kernel would pass",
    "noise": "draws random numbers even in eval mode",
    "counter": "changes from call to call",
    "nan": "gives NaN",
}
SLEEPER = """
import time
import torch

class Model(torch.nn.Module):
    def forward(self, x):
        time.sleep({})
        return x + {}

ModelNew = Model
get_inputs = lambda: [torch.rand(8)]
get_init_inputs = list
"""


@pytest.fixture(scope="module")
def document(assay, tmp_path_factory):
    race = tmp_path_factory.mktemp("race")
    for number in range(1, 7):
        (race / f"{number}_problem.py").write_text(SLEEPER.format(0.01, 1))
    for number, (seconds, addend) in {1: (0, 1), 2: (0.03, 1), 3: (0, 2), 4: (0, "("), 5: (0, 1)}.items():
        (race / f"kernel_{number}.py").write_text(SLEEPER.format(seconds, addend))
    own = {"name": "own", "model": "problems/{problem}.py", "entry": "Model"}
    zeros = {"name": "zeros", "model": "candidates/unfair.py", "entry": "Zeros"}
    return assay.run(
        workloads=[
            FOLDER,
            {"name": "unsound", "model": "unsound/{problem}.py"},
            {"name": "race", "model": "{problem}.py", "folder": str(race)},
        ],
        benchmarks=[
            {
                "workload": "folder",
                "params": {"problem": {"files": f"{HERE}/problems/*.py"}},
                "solutions": [own, zeros],
            },
            {
                "workload": "folder",
                "params": {"problem": "2_softmax", "dtype": "bf16", "rows": 16},
                "solutions": [own, zeros],
            },
            {"workload": "unsound", "params": {"problem": list(UNSOUND)}, "solutions": ["torch"]},
            {
                "workload": "race",
                "params": {"problem": [f"{number}_problem" for number in range(1, 7)]},
                "solutions": [{"name": "mine", "model": "kernel_{number}.py", "folder": str(race)}, "torch"],
                "measure": {"iterations": 3},
            },
        ],
    )


def results_of(document, problem, solution):
    found = [
        each for each in document["results"] if (each["params"]["problem"], each["solution"]) == (problem, solution)
    ]
    assert found
    return found


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_model_is_its_own_solution_and_zeros_are_not(document, problem):
    for result in results_of(document, problem, "own"):
        assert result["validation"]["verdict"] == "passed", result["message"]
        assert "against the model in float64" in result["validation"]["coverage"]
    assert {each["status"] for each in results_of(document, problem, "zeros")} == {"wrong"}


def test_only_a_random_model_leaves_training_mode(document):
    modes = {problem: results_of(document, problem, "own")[0]["details"]["mode"] for problem in PROBLEMS}
    assert modes == dict.fromkeys(PROBLEMS, "training") | {"4_dropout": "eval"}


def test_shrinking_keeps_a_given_size_and_says_what_it_chose(document):
    sizes = [each["details"]["sizes"] for each in results_of(document, "2_softmax", "own")]
    assert sizes == ["columns=48, rows=64", "columns=390, rows=16"]


@pytest.mark.parametrize("problem", UNSOUND)
def test_a_problem_with_no_answer_to_check_fails_and_says_why(document, problem):
    [result] = results_of(document, problem, "torch")
    assert result["status"] == "failed"
    assert UNSOUND[problem] in result["message"]


def test_a_broken_or_missing_file_costs_only_its_case(document):
    statuses = [results_of(document, f"{number}_problem", "mine")[0]["status"] for number in range(1, 7)]
    assert statuses == ["ok", "ok", "wrong", "failed", "ok", "skipped"]


def test_reports_give_the_shares(assay, document):
    [shares] = [each for each in document["run"]["shares"] if each["workload"] == "race"]
    assert (shares["solution"], shares["problems"], shares["right"]) == ("mine", 6, 3)
    assert shares["peers"] == [{"solution": "torch", "measured": 6, "faster": 2}]
    for kind in ("table", "markdown"):
        report = " ".join(assay("report", document["out"], "--format", kind).stdout.replace("\\", "").split())
        assert "right in 3 (50%); right and faster than torch in 2 (33.3%)" in report


def test_validate_runs_none_of_the_file(assay, tmp_path):
    (tmp_path / "p.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nn = 4\n" + SLEEPER.format(0, 1))
    model = {"model": "p.py", "folder": str(tmp_path)}
    suite = assay.suite(
        workloads=[{"name": "p"} | model],
        benchmarks=[{"workload": "p", "params": {"n": [8, 16]}, "solutions": [{"name": "mine"} | model, "torch"]}],
    )
    assert assay("validate", suite).returncode == 0
    assert assay("run", suite, "--dry-run").stdout.count("p[n=16]") == 2
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("workload", "entry", "message"),
    [
        ({"model": "problems/none.py"}, {}, "there is no file"),
        ({"model": "problems"}, {}, "for a folder of files"),
        ({"model": "none/{problem}.py"}, {}, "no file matches"),
        ({"model": "candidates/honest.py"}, {}, "does not define Model or get_inputs"),
        ({"model": "problems/{problem}.py"}, {"params": {"problem": "9"}}, "there is no file"),
        ({"model": "problems/1_layer.py", "params": {"bacth": 2}}, {}, 'did you mean "batch"'),
        ({"model": "problems/1_layer.py"}, {"params": {"bacth": 2}}, 'did you mean "batch"'),
        ({"model": "problems/1_layer.py"}, {"solutions": [{"name": "a", "model": "candidates/honest.py"}]}, "ModelNew"),
    ],
)
def test_a_mistake_in_the_suite_is_named(assay, workload, entry, message):
    ended = assay("validate", assay.suite(workloads=[{"name": "p"} | workload], benchmarks=[{"workload": "p"} | entry]))
    assert ended.returncode == 2
    assert message in ended.stderr
