"""The error that an answer may have, taken from the errors of honest runs. It needs NumPy alone."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._worker.api import Wrong

Array = np.ndarray[Any, Any]


class Precision(NamedTuple):
    roundoff: float
    underflow: float  # Devices may flush what is below the least normal f32 to zero.
    margin: float  # How many times the honest error another honest implementation may have.
    rms_margin: float  # The same for the rms of many errors, which chance moves less.


# Narrow types sum in f32, so their errors are a few roundings to the type, whatever the order of the sums.
PRECISIONS = {
    "f64": Precision(2**-53, 2**-1022, 32, 32),
    "f32": Precision(2**-24, 2**-126, 32, 32),
    "f16": Precision(2**-11, 2**-24, 4, 2),
    "bf16": Precision(2**-8, 2**-126, 4, 2),
    "f8e4m3": Precision(2**-4, 2**-9, 2, 2),
    "f8e5m2": Precision(2**-3, 2**-16, 2, 2),
}
CHUNK = 1 << 16
SAMPLE = 1 << 18
LEAST_FOR_RMS = 64


@dataclass
class Agreement:
    error_of_bound: float = 0
    rms_error: float | None = None


class Expected:
    """One output's right answer, with a bound for each element.

    `exact` comes from higher precision, and each of `honest` from the precision under test. `dtype` is that precision
    as a suite spells it, and `terms` the length of the longest sum. An integer must equal that of one of the runs.

    An element's scale is its magnitude plus the median magnitude, as it may be what is left of larger terms. Its
    bound is a share of that scale: the roundings of a plain loop, or a multiple of the honest share if that is more.
    The rms of those shares has a tighter bound, which finds a small error that most elements have.
    """

    def __init__(self, exact: Array, honest: Sequence[Array], dtype: str, terms: int) -> None:
        self._shape = exact.shape
        self._exact = exact.reshape(-1)
        self._honest = [each.reshape(-1) for each in honest]
        self.share = 0.0  # Of an element's scale, that its error may be.
        self._bounds: Array | None = None
        self._sample = slice(None, None, self._exact.size // SAMPLE | 1)
        self._weights: Array | None = None  # They turn the sample's errors into terms of the rms share.
        self._rms_bound = self._underflow = 0.0
        if dtype in PRECISIONS:
            with np.errstate(all="ignore"):
                self._bounds = self._make_bounds(PRECISIONS[dtype], terms)

    @property
    def is_defined(self) -> bool:
        """Whether no run gave NaN, and all overflowed alike."""
        return all(
            not np.isnan(self._exact[part]).any()
            and all(np.array_equal(np.isfinite(each[part]), np.isfinite(self._exact[part])) for each in self._honest)
            for part in self._parts()
        )

    @property
    def passes_zeros(self) -> bool:
        return self.passes(np.broadcast_to(np.zeros((), self._exact.dtype), self._exact.shape))

    def accepts(self, other: Expected) -> bool:
        """Whether the other's right answer would pass for this one."""
        return self.passes(other._exact)

    def passes(self, found: Array) -> bool:
        found = found.reshape(-1)
        is_off = any(self._are_off(found, part).any() for part in self._parts())
        return not is_off and self._rms_share(found) <= self._rms_bound

    def compare(self, name: str, found: Array, rms_tolerance: float = 0) -> Agreement:
        """Raises Wrong. With `rms_tolerance`, it follows the host's rule for approximate solutions."""
        found = found.reshape(-1)
        if self._bounds is None:
            self._require(name, found)
            return Agreement()
        with np.errstate(all="ignore"):
            worst = max(float(np.max(self._errors(found, part) / self._bounds[part])) for part in self._parts())
            if rms_share := self._rms_share(found):
                worst = max(worst, rms_share / self._rms_bound)
            if not rms_tolerance:
                self._require(name, found)
                if rms_share > self._rms_bound:
                    raise Wrong(
                        f"{name} is off throughout: the rms of its errors is {rms_share:.2g} of their scale, "
                        f"expected within {self._rms_bound:.2g}"
                    )
                return Agreement(worst)
            squares = sum(float(np.square(_finite(self._exact[part])).sum()) for part in self._parts())
            errors = sum(float(np.square(self._errors(found, part)).sum()) for part in self._parts())
        rms_error = math.sqrt(errors / squares) if squares else 0
        if worst <= 1:
            return Agreement(worst, rms_error)
        self._require(name, found, 32 * rms_tolerance, math.sqrt(squares / found.size))
        if rms_error > rms_tolerance:
            raise Wrong(f"{name} has an rms error of {rms_error:.3%}, and its tolerance is {rms_tolerance:.3%}")
        return Agreement(rms_error / rms_tolerance, rms_error)

    def _parts(self) -> Iterator[slice]:
        return (slice(first, first + CHUNK) for first in range(0, self._exact.size, CHUNK))

    def _errors(self, found: Array, part: slice) -> Array:
        """Infinite for NaN."""
        exact, values = self._exact[part], found[part].astype(np.float64)
        with np.errstate(all="ignore"):
            errors: Array = np.abs(values - exact)
        if not np.isfinite(errors).all():
            errors = np.where(values == exact, 0, np.where(np.isnan(errors), np.inf, errors))
        return errors

    def _make_bounds(self, precision: Precision, terms: int) -> Array:
        def honest_errors(part: slice) -> Array:
            errors = np.zeros(self._exact[part].shape)
            for each in self._honest:
                np.maximum(errors, _finite(self._errors(each, part)) - precision.underflow, out=errors)
            return errors

        sample = self._sample
        magnitudes, errors = np.abs(_finite(self._exact[sample])), honest_errors(sample)
        typical = _quantile(magnitudes[magnitudes > 0], 0.5)
        # Not the largest share: where the model has a step, a rare element lands on its other side.
        in_use = (magnitudes > 0) | (errors > 0)
        honest_share = precision.margin * _quantile((errors / (magnitudes + typical))[in_use], 0.999)
        largest = precision.margin * max(float(honest_errors(part).max()) for part in self._parts())
        sums = min(precision.roundoff, PRECISIONS["f32"].roundoff) * max(256, 2 * math.sqrt(terms))
        least_share = max(sums, 2 * precision.roundoff)
        self.share = max(least_share, honest_share)

        scales = magnitudes + typical
        counts = in_use & (scales > 0) & (errors <= self.share * scales)  # Not those beyond a step.
        if (count := np.count_nonzero(counts)) >= LEAST_FOR_RMS:
            self._weights, self._underflow = np.where(counts, 1 / scales / math.sqrt(count), 0), precision.underflow
            honest_rms = max(map(self._rms_share, self._honest), default=0)
            by_chance = 1 + 2 / math.sqrt(count)
            self._rms_bound = by_chance * max(sums, precision.roundoff, precision.rms_margin * honest_rms)

        bounds = np.empty(self._exact.size)
        for part in self._parts():
            scales = np.abs(_finite(self._exact[part])) + typical
            usual = np.maximum(least_share * scales, np.fmin(honest_share * scales, largest))
            bounds[part] = np.maximum(usual, 2 * honest_errors(part)) + precision.underflow
        return bounds

    def _rms_share(self, found: Array) -> float:
        if self._weights is None:
            return 0
        with np.errstate(all="ignore"):
            errors = np.maximum(_finite(self._errors(found, self._sample)) - self._underflow, 0)
            return math.sqrt(np.square(_finite(errors * self._weights)).sum())

    def _bounds_of(self, part: slice, share: float, rms: float) -> Array:
        assert self._bounds is not None
        if not share:
            return self._bounds[part]
        return np.maximum(self._bounds[part], share * np.maximum(np.abs(_finite(self._exact[part])), rms))

    def _are_off(self, found: Array, part: slice, share: float = 0, rms: float = 0) -> Array:
        if self._bounds is None:
            return np.logical_and.reduce([found[part] != each[part] for each in (self._exact, *self._honest)])
        return self._errors(found, part) > self._bounds_of(part, share, rms)

    def _require(self, name: str, found: Array, share: float = 0, rms: float = 0) -> None:
        first, count = None, 0
        for part in self._parts():
            off = self._are_off(found, part, share, rms)
            count += int(np.count_nonzero(off))
            if count and first is None:
                first = part.start + int(off.argmax())
        if first is None:
            return
        place = ", ".join(str(each) for each in np.unravel_index(first, self._shape))
        value, right = found[first].item(), self._exact[first].item()
        if self._bounds is None:
            finding = f"is {value}, expected exactly {right}"
        else:
            bound = self._bounds_of(slice(first, first + 1), share, rms)[0]
            finding = f"is {value:.9g}, expected {right:.9g} within {bound:.2g}"
        element = f"{name}[{place}]" if place else name
        raise Wrong(
            f"{element} {finding}; {count} of {found.size} {'is' if count == 1 else 'are'} off", name, first, right
        )


def _finite(values: Array) -> Array:
    """With zeros in place of the others."""
    is_finite = np.isfinite(values)
    return values if is_finite.all() else np.where(is_finite, values, 0)


def _quantile(values: Array, share: float) -> float:
    """The value next above; 0 if there are none."""
    if values.size == 0:
        return 0
    place = math.ceil(share * (values.size - 1))
    return float(np.partition(values, place)[place])
