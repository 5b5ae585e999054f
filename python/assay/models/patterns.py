"""The inputs that checks use beside the timed ones, and whether they suffice. It needs NumPy alone.

A change keeps what an honest algorithm may rely on: order, symmetry, definiteness, a triangle of zeros, whole numbers.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .._worker.api import Failed
from .tolerance import Array, Expected

Change = Callable[[Array, Sequence[int]], Array]  # Of float64 values, and a seed and the input's index.
Answers = list[Expected]
TRIED_SEED = 0
WIDE_SHARE = 0.1


class Pattern(NamedTuple):
    name: str
    changes: dict[int, Change]  # By the input's index.

    def changed(self, index: int, values: Array, seed: int) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self.changes[index](values, (seed, index)))


TIMED = Pattern("timed", {})


class Choice(NamedTuple):
    patterns: list[Pattern]
    share: float  # Of an element's scale, that its error may be on the timed inputs.
    zeros_pass_timed: bool
    warnings: list[str]


def choose(floats: Mapping[int, Array], are_fixed: bool, expect: Callable[[Pattern], Answers], who: str) -> Choice:
    """`floats` are the floating-point inputs, and `expect` runs `who` on a pattern with TRIED_SEED.

    Raises Failed if there is nothing to check.
    """
    timed = defined(expect(TIMED), who)

    def tried(name: str, changes: dict[int, Change]) -> list[tuple[Pattern, Answers]]:
        """The pattern, without the changes that leave the domain. It is dropped if they all do."""

        def attempt(some: dict[int, Change]) -> list[tuple[Pattern, Answers]]:
            try:
                return [(Pattern(name, some), defined(expect(Pattern(name, some)), who))] if some else []
            except Exception:
                return []

        if (found := attempt(changes)) or len(changes) == 1:
            return found
        for index, change in changes.items():
            found = attempt((found[0][0].changes if found else {}) | {index: change}) or found
        return found

    def tells_apart(found: list[tuple[Pattern, Answers]]) -> bool:
        return any(not each.accepts(kept) for _, other in found for each, kept in zip(other, timed, strict=True))

    # Whole numbers may be labels or a mask, so they change only if nothing else does.
    changing = {index: each for index, each in floats.items() if not is_whole(each)}
    varied = []
    if are_fixed:
        varied = tried("varied", {index: _variation_for(each) for index, each in changing.items()})
        if not varied:
            changing = dict(floats)
            varied = tried("varied", {index: _variation_for(each) for index, each in floats.items() if is_whole(each)})
        if not tells_apart(varied):
            varied = tried("shuffled", {i: _shuffled for i, each in changing.items() if _has_no_order(each)}) or varied
    signs = {index: change for index, each in changing.items() if (change := _signs_for(each, are_fixed))}
    others = tried("signed", signs) + varied  # The host gives the last one new seeds.

    if passes_zeros(timed) and all(passes_zeros(answers) for _, answers in others):
        raise Failed(f"{who}'s answer is zero, or within its own rounding errors of zero, so any kernel would pass")
    warnings = []
    if are_fixed and not tells_apart(others):
        same = "the right answer is" if others else "the inputs are"
        warnings.append(f"{same} the same in every check, so a solution that kept its answer would pass")
    share = max(each.share for each in timed)
    if share > WIDE_SHARE:
        warnings.append(f"{who}'s own rounding errors are so large that answers may be off by {share:.0%}")
    return Choice([TIMED, *(pattern for pattern, _ in others)], share, passes_zeros(timed), warnings)


def defined(answers: Answers, who: str) -> Answers:
    if not all(each.is_defined for each in answers):
        raise Failed(f"{who} itself gives NaN, or overflows its type, on these inputs")
    return answers


def passes_zeros(answers: Answers) -> bool:
    return all(each.passes_zeros for each in answers)


def is_whole(values: Array) -> bool:
    return np.array_equal(values, np.rint(values))


def _variation_for(values: Array) -> Change:
    if is_whole(values):
        return _scattered if values.min() == values.max() else _tripled
    return _scaled if _is_definite(values) else _varied


def _signs_for(values: Array, is_fixed: bool) -> Change | None:
    """Numbers of one sign pass through a ReLU or a clamp unchanged, so a kernel could leave those out."""
    low, high = values.min(), values.max()
    if not (low >= 0 or high <= 0) or (is_fixed and values.size == 1):
        return None
    change: Callable[..., Array] = _signed_by_value
    if low == high and values.size > 1:
        change = _signed_at_random
    elif _is_triangular(values) or _is_definite(values):
        change = _signed_by_axis
    elif _is_sorted(values):
        change = _shifted
    # Larger inputs than the caller's own could overflow in an honest function.
    return functools.partial(change, gain=1 if is_fixed and max(high, -low) > 1 else 4)


def _varied(values: Array, seed: Sequence[int]) -> Array:
    """Up to a tenth nearer to zero, by a rising function. TRIED_SEED moves them furthest."""
    power, reach = (1, 0.02) if seed[0] == TRIED_SEED else np.random.default_rng(seed).uniform((0.2, 0.02), (1, 0.08))
    return np.asarray(values * (0.9 + reach * _shares(values) ** power))


def _scaled(values: Array, seed: Sequence[int]) -> Array:
    return values * float(_varied(np.ones(()), seed))


def _tripled(values: Array, _: Sequence[int]) -> Array:
    return values * 3


def _scattered(values: Array, seed: Sequence[int]) -> Array:
    """For ones or zeros, which only stand in for data."""
    return np.where(values == 0, 1, values) * np.random.default_rng(seed[1]).uniform(0.25, 0.9, values.shape)


def _shuffled(values: Array, seed: Sequence[int]) -> Array:
    """For an answer that follows from the elements' order or signs alone."""
    return np.random.default_rng(seed).permutation(values.reshape(-1)).reshape(values.shape)


def _signed_by_value(values: Array, _: Sequence[int], gain: int) -> Array:
    return values * np.where(np.floor(_shares(values) * 1021) % 2 == 0, gain, -gain)


def _signed_at_random(values: Array, seed: Sequence[int], gain: int) -> Array:
    return _signed_by_value(_scattered(values, seed), seed, gain)


def _signed_by_axis(values: Array, _: Sequence[int], gain: int) -> Array:
    """A row and its column change sign together, which keeps the diagonal and the eigenvalues."""
    rows, columns = values.shape[-2:]
    signs = np.append([1, -1], np.random.default_rng(0).choice([1, -1], max(rows, columns)))
    return np.asarray(values * (gain * signs[:rows, None]) * signs[:columns])


def _shifted(values: Array, _: Sequence[int], gain: int) -> Array:
    """A third of the range becomes negative. With half, a sum could cancel to nothing."""
    finite = values[np.isfinite(values)]
    shifted = 3 * values - (2 * finite.min() + finite.max())
    return np.asarray(shifted * (gain / 2 if not is_whole(values) else 1))


def _shares(values: Array) -> Array:
    """Each magnitude over the largest that is finite."""
    magnitudes = np.nan_to_num(np.abs(values), posinf=0)
    return np.asarray(magnitudes / (magnitudes.max() or 1))


def _has_no_order(values: Array) -> bool:
    return values.size > 1 and not (_is_sorted(values) or _is_symmetric(values) or _is_triangular(values))


def _is_sorted(values: Array) -> bool:
    """Along any axis, up or down."""
    lines = (np.moveaxis(values, axis, 0) for axis, size in enumerate(values.shape) if size > 1)
    return any((each[1:] >= each[:-1]).all() or (each[1:] <= each[:-1]).all() for each in lines)


def _is_triangular(values: Array) -> bool:
    return (
        values.ndim > 1 and min(values.shape[-2:]) > 1 and not (np.triu(values, 1).any() and np.tril(values, -1).any())
    )


def _is_symmetric(values: Array) -> bool:
    """To within roundings, as a product with its own transpose is."""
    is_square = values.ndim > 1 and values.shape[-1] == values.shape[-2] > 1
    return is_square and np.allclose(values, values.swapaxes(-1, -2), 1e-3, 1e-5 * np.abs(values).max())


def _is_definite(values: Array) -> bool:
    try:
        return _is_symmetric(values) and bool(np.isfinite(np.linalg.cholesky(values)).all())
    except np.linalg.LinAlgError:
        return False
