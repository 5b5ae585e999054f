import numpy as np
import pytest

from assay._worker.api import Wrong
from assay.models.tolerance import CHUNK, Expected

EXACT = np.random.default_rng(1).uniform(1, 2, (3, CHUNK))


def noisy(share, seed):
    return EXACT * (1 + share * np.random.default_rng(seed).uniform(-1, 1, EXACT.shape))


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1.001 * EXACT[2, 5]])
def test_one_bad_element_is_found_and_placed(bad):
    found = EXACT.copy()
    found[2, 5] = bad
    with pytest.raises(Wrong, match=rf"y\[2, 5\] is .*; 1 of {EXACT.size} is off") as raised:
        Expected(EXACT, [EXACT.astype(np.float32)], "f32", 100).compare("y", found)
    assert raised.value.index == 2 * CHUNK + 5


def test_the_bound_follows_the_honest_error():
    assert not Expected(EXACT, [noisy(1e-7, 2)], "f32", 100).passes(noisy(1e-3, 3))
    loose = Expected(EXACT, [noisy(1e-4, 2)], "f32", 100)
    assert loose.passes(noisy(1e-3, 3))
    assert not loose.passes(noisy(1e-2, 3))


def test_a_small_error_in_every_element_is_found_by_its_rms():
    expected = Expected(EXACT, [noisy(8e-3, 2)], "bf16", 100)
    assert expected.passes(noisy(12e-3, 3))
    assert not expected.passes(EXACT * 1.015)
    with pytest.raises(Wrong, match="off throughout"):
        expected.compare("y", EXACT * 1.015)
    assert expected.compare("y", EXACT * 1.015, 0.02).error_of_bound == pytest.approx(0.75)


def test_a_rare_step_does_not_widen_the_other_bounds():
    honest = EXACT.copy()
    honest[0, 0] += 1
    expected = Expected(EXACT, [honest], "f32", 100)
    assert expected.passes(honest)
    assert not expected.passes(noisy(1e-3, 3))


def test_infinities_must_be_equal():
    exact = np.array([1, -np.inf])
    expected = Expected(exact, [exact], "f32", 1)
    assert expected.is_defined
    assert expected.compare("y", exact).error_of_bound == 0
    assert not expected.passes(np.array([1, -1e38]))


def test_integers_are_exact_in_all_their_bits():
    exact = np.array([2**62, 1])
    expected = Expected(exact, [exact], "i64", 1)
    assert expected.passes(exact)
    assert not expected.passes(exact + np.array([1, 0]))


def test_an_rms_tolerance_does_not_hide_one_element_of_garbage():
    expected = Expected(EXACT, [EXACT], "f32", 1)
    found = noisy(1e-3, 2)
    assert expected.compare("y", found, 0.01).rms_error == pytest.approx(1e-3 / 3**0.5, rel=0.02)
    found[1, 1] = 0
    with pytest.raises(Wrong, match=r"y\[1, 1\]"):
        expected.compare("y", found, 0.01)
