"""The fixture `assay_bench`. pytest finds it when assay is installed."""

import functools
from collections.abc import Callable
from typing import Any

import pytest

from assay import Results, bench


@pytest.fixture
def assay_bench() -> Callable[..., Results]:
    """assay.bench, which also fails the test if a case is wrong, fails, crashes, hangs or misses `expect`."""

    @functools.wraps(bench)
    def checked(*arguments: Any, **keywords: Any) -> Results:
        __tracebackhide__ = True
        results = bench(*arguments, **keywords)
        print(results)
        if results.failures:
            pytest.fail("\n".join(f"{case.id}: {case.status}: {case.message}" for case in results.failures))
        measured = {case.solution for case in results if case.status == "ok"}
        for case in results:
            if case.solution not in measured:
                pytest.skip(f"{case.id}: {case.message}")
        return results

    return checked
