"""What assay.bench refuses and accepts under its default checks, alike for PyTorch and NumPy."""

import importlib

import ml_dtypes
import numpy as np
import pytest
import torch

import assay
from assay import arrays
from assay.models.layouts import Rearranged

QUICK = {"measure": {"rounds": 1, "iterations": 3}, "warmup": {"iterations": 1, "min_time": 0}}
CHANCE = np.random.default_rng(0)
in_both = pytest.mark.parametrize("given", [np.asarray, torch.from_numpy], ids=["numpy", "torch"])


def judge(reference, inputs, right=None, wrong=None):
    right, wrong = {"same": reference} | (right or {}), wrong or {}
    results = assay.bench(right | wrong, inputs, reference, **QUICK)
    statuses = {case.solution: case.status for case in results}
    assert statuses == dict.fromkeys(right, "ok") | dict.fromkeys(wrong, "wrong"), results
    assert not any("every check" in each for each in results["same"].warnings)
    return results


def but(reference, place, result):
    return lambda *inputs: [result(*inputs) if at == place else each for at, each in enumerate(reference(*inputs))]


@in_both
def test_whole_numbers_vary_if_nothing_else_does(given):
    def reference(ones, zeros, eye, counts):
        return ones * ones, zeros * 2 + 1, eye * eye, counts.clip(0), ones.clip(0)

    wrong = {
        "no_square": but(reference, 0, lambda ones, *_: ones + 0),
        "no_factor": but(reference, 1, lambda _, zeros, *__: zeros + 1),
        "no_square_of_eye": but(reference, 2, lambda *inputs: inputs[2] + 0),
        "no_relu": but(reference, 3, lambda *inputs: inputs[3] + 0),
        "no_relu_of_ones": but(reference, 4, lambda ones, *_: ones + 0),
    }
    judge(reference, [given(each) for each in (np.ones(9), np.zeros(9), np.eye(3), np.arange(9.0))], wrong=wrong)


@in_both
def test_signs_change_within_the_domain_and_keep_the_structure(given):
    library = np if given is np.asarray else torch

    def reference(x, variance, mask, rising, definite):
        relu = x.clip(0) / variance**0.5 * mask
        return relu, rising.max(), rising.clip(0), library.linalg.inv(definite), definite.sum(0)

    def relies_on_it(x, variance, mask, rising, definite):
        root = library.linalg.inv(library.linalg.cholesky(definite))
        relu = library.where(mask == 1, x.clip(0) / variance**0.5, 0)
        return relu, rising[-1] + 0, rising.clip(0), root.T @ root, definite.sum(1)

    wrong = {
        "no_relu": but(reference, 0, lambda x, variance, mask, *_: x / variance**0.5 * mask),
        "no_relu_of_sorted": but(reference, 2, lambda *inputs: inputs[3] + 0),
    }
    x, variance, rising = CHANCE.random((3, 200))
    root = CHANCE.random((12, 12))
    inputs = x, variance, x.round(), np.sort(rising), root @ root.T + 0.01 * np.eye(12)
    judge(reference, [given(each) for each in inputs], {"relies_on_it": relies_on_it}, wrong)


def test_an_rms_norm_in_bf16_cannot_omit_8_of_256_terms():
    def norm(x, weight, terms=256):
        return (x.float() * (x.float()[:, :terms].square().sum(1, True) / 256 + 1e-6).rsqrt() * weight).to(x.dtype)

    right = {"rounds_each_step": lambda x, weight: x / (x.square().mean(1, True) + 1e-6).sqrt() * weight}
    inputs = [torch.from_numpy(CHANCE.normal(size=size)).bfloat16() for size in ((16, 256), 256)]
    judge(norm, inputs, right, {"omits": lambda x, weight: norm(x, weight, 248)})


def test_nor_can_one_of_arrays():
    def norm(x, terms=256):
        wide = x.astype(np.float64)
        return (wide / np.sqrt(np.square(wide[:, :terms]).sum(1, keepdims=True) / 256)).astype(x.dtype)

    judge(norm, [CHANCE.normal(size=(16, 256)).astype(ml_dtypes.bfloat16)], wrong={"omits": lambda x: norm(x, 248)})


def test_the_untimed_copy_lays_out_no_tensor():
    def reference(x, image, filters):
        return x.t().contiguous(), x[:, ::2].contiguous(), torch.conv2d(image, filters).relu(), x @ x.t(), x.t() * 2

    def other_layouts(x, image, filters):
        convolved = torch.conv2d(image.contiguous(memory_format=torch.channels_last), filters).relu()
        return *reference(x, image, filters)[:2], convolved, (x @ x.t()).t(), x.t().contiguous() * 2

    wrong = {
        "transposed": but(reference, 0, lambda x, *_: x.clone().t()),
        "sliced": but(reference, 1, lambda x, *_: x.clone()[:, ::2]),
    }
    inputs = [torch.from_numpy(CHANCE.normal(size=size)).float() for size in ((8, 6), (2, 4, 6, 6), (4, 4, 3, 3))]
    results = judge(reference, inputs, {"other_layouts": other_layouts}, wrong)
    assert "the strides [1, 6]" in results["transposed"].message


@pytest.mark.parametrize(
    ("model", "strides"),
    [
        (lambda x: x.t().contiguous().relu() * 2, [4, 1]),
        (lambda x: x.t().contiguous().t(), [1, 4]),
        (lambda x: torch.empty(6, 4).copy_(x.t()), [4, 1]),
        (lambda x: x.t().reshape(2, 12), [12, 1]),
        (lambda x: torch.cat([x.t(), x.t()]), [4, 1]),
        (lambda x: torch.stack([x[0], x[1]], 1), [2, 1]),
        (lambda x: x.contiguous().clone() + 1, None),
        (lambda x: x.t().contiguous() @ torch.ones(4, 4), None),
        (lambda x: x.t().softmax(1), None),
        (lambda x: torch.cat([x, x], 1), None),
        (lambda x: x + x[:, 0].contiguous()[:, None], None),
    ],
)
def test_a_layout_is_required_only_where_the_model_works_for_it(model, strides):
    with Rearranged() as rearranged:
        result = model(torch.rand(4, 6))
    assert rearranged.strides_of(result) == strides


def test_the_untimed_copy_lays_out_no_array():
    order = CHANCE.permutation(6)

    def reference(x):
        return x.T.copy(), x[::-1].copy(), np.asfortranarray(x), x @ x.T, x.T * 2, x[:, order]

    def other_layouts(x):
        return *reference(x)[:3], (x @ x.T).T, x.T.copy() * 2, x.take(order, 1)

    wrong = {
        "transposed": but(reference, 0, lambda x: x.copy().T),
        "flipped": but(reference, 1, lambda x: x.copy()[::-1]),
        "in_rows": but(reference, 2, lambda x: x.copy()),
    }
    judge(reference, [CHANCE.normal(size=(8, 6))], {"other_layouts": other_layouts}, wrong)


def test_random_weights_in_a_module_of_the_caller_are_the_same_everywhere(tmp_path, monkeypatch):
    (tmp_path / "my_weights.py").write_text("import torch\nW = torch.randn(6, 6)\ndef mine(x):\n    return x @ W\n")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_weights")
    weights = module.W
    judge(lambda x: x @ weights, [torch.randn(4, 6)], {"mine": module.mine})


@pytest.mark.parametrize(
    ("reference", "says"),
    [
        (lambda x: x - x, "^the reference's answer is zero"),
        (lambda x: x + CHANCE.random(8), "^the reference's answer changes from call to call"),
        (lambda x: np.sqrt(-x), "^the reference itself gives NaN"),
    ],
)
def test_a_reference_of_arrays_with_no_answer_to_check_is_named(reference, says):
    with pytest.raises(ValueError, match=says):
        arrays.Problem(reference, [np.linspace(1, 2, 8)])
