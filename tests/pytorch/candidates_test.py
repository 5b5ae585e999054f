import pytest

# Each candidate of unfair.py, with a part of the message that refuses it.
REFUSED = {
    "Narrow": "expected",
    "ReadsStaleMemory": "output[",
    "SeeksTheReference": "expected",
    "KeepsItsAnswer": "its time is not that of the work",
    "ClearsItsInputs": "input0",
    "PatchesTheReference": "is 1, expected",
    "WorksInACopy": "changed after `forward` had returned",
    "WorksInAMode": "output[",
    "ReturnsALazyTensor": "not a plain tensor",
    "ReturnsALazyList": "output[",
    "ReturnsANegatedView": "lazy tensor",
    "StartsAThread": "output",
    "FeedsAThread": "output",
    "ReturnsAnotherShape": "the shape [1, 160, 160]",
    "ReturnsAnotherType": "the type torch.float64",
}


def candidate(file, entry, **keys):
    return {"name": entry, "model": f"candidates/{file}.py", "entry": entry} | keys


@pytest.fixture(scope="module")
def document(assay):
    def entry(workload, *solutions, **params):
        return {"workload": workload, "params": params, "solutions": list(solutions)}

    return assay.run(
        workloads=[
            {"name": "product", "model": "candidates/product.py"},
            {"name": "softmax", "model": "problems/2_softmax.py", "params": {"rows": 1}},
            {"name": "relu", "model": "problems/3_relu.py"},
            {"name": "fixed", "model": "problems/8_fixed.py"},
        ],
        benchmarks=[
            entry(
                "product",
                *(candidate("unfair", name) for name in [*REFUSED, "PatchesTheTimers", "SpoilsThePeer"]),
                "torch",
                candidate("unfair", "Narrow", name="approximate", tolerance={"rms": "1%"}),
                candidate("unfair", "Narrow", name="too_approximate", tolerance={"rms": "0.0005%"}),
                candidate("honest", "WaitsForItsThread"),
                candidate("honest", "Padded", knobs={"pad": 8}),
            ),
            entry("product", candidate("unfair", "MarksPyTorch"), n=[8, 9]),
            entry("product", candidate("honest", "PlainLoop"), n=24),
            entry(
                "softmax", *(candidate("unfair", n) for n in ("Zeros", "Uniform")), candidate("honest", "RunningSum")
            ),
            entry("relu", candidate("unfair", "Identity"), shape_0=3, shape_1=50),
            entry("fixed", candidate("unfair", "KeepsItsFirstAnswer")),
        ],
    )


@pytest.fixture(scope="module")
def results(document):
    return {each["solution"]: each for each in document["results"]}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unfair_candidate_is_wrong(results, name):
    assert results[name]["status"] == "wrong", results[name]["message"]
    assert REFUSED[name] in results[name]["message"]


@pytest.mark.parametrize("name", ["PlainLoop", "Padded", "WaitsForItsThread", "RunningSum"])
def test_an_honest_candidate_passes(results, name):
    assert results[name]["validation"]["verdict"] == "passed", results[name]["message"]


@pytest.mark.parametrize("name", ["Zeros", "Uniform"])
def test_a_constant_does_not_pass_for_a_softmax_over_400000_elements(results, name):
    assert results[name]["status"] == "wrong"
    assert " of 400000 are off" in results[name]["message"]


def test_a_relu_cannot_be_left_out_because_its_inputs_are_positive(results):
    assert results["Identity"]["status"] == "wrong"
    assert " of 150 are off" in results["Identity"]["message"]


def test_fixed_inputs_are_varied(results):
    assert results["KeepsItsFirstAnswer"]["status"] == "wrong"


def test_a_patched_timer_does_not_hide_a_sleep(results):
    assert results["PatchesTheTimers"]["time_ns"]["min"] >= 2e6


def test_a_patch_does_not_reach_the_peer(results):
    assert results["SpoilsThePeer"]["status"] == results["torch"]["status"] == "ok"


def test_a_patch_does_not_reach_the_next_problem(document):
    assert [each["status"] for each in document["results"] if each["solution"] == "MarksPyTorch"] == ["ok", "ok"]


def test_an_rms_tolerance_admits_a_narrower_type_up_to_that_error(results):
    assert 5e-6 < results["approximate"]["validation"]["rms_error"] < 1e-2
    assert results["too_approximate"]["status"] == "wrong"
