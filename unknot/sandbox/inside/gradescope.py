"""Stands in for `gradescope_utils`, whose decorators only label a test or hand it a setter.

The jail gets this text as that package's `decorators`, `files` and `json_test_runner`.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable
from typing import Any

Test = Callable[..., Any]
SUBMISSION_BASE = "/autograder/submission"


def _label(*_: object, **__: object) -> Callable[[Test], Test]:
    return lambda test: test


def _handing(setter: str) -> Callable[..., Callable[[Test], Test]]:
    def decorate(test: Test) -> Test:
        @functools.wraps(test)
        def handed(*arguments: object, **named: object) -> Any:
            return test(*arguments, **named | {setter: lambda _: None})

        return handed

    return lambda *_, **__: decorate


weight = number = visibility = hide_errors = tags = _label
leaderboard = _handing("set_leaderboard_value")
partial_credit = _handing("set_score")


def check_submitted_files(paths: Iterable[str], base: str = SUBMISSION_BASE) -> list[str]:
    return [path for path in paths if not os.path.isfile(os.path.join(base, path))]


class JSONTestRunner:
    """Imported by files that can also be run by themselves."""
