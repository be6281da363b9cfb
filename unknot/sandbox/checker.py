"""An assignment's `checker.py`, which decides where many outputs are right.

It runs in a jail of its own, so the expected output that it sees never comes near the program.
"""

import json
import re
from contextlib import ExitStack
from functools import cached_property
from typing import Self

from unknot.core.errors import InputError, SourceError
from unknot.course.assignment import Assignment, AssignmentSettings, Case, File, Kind
from unknot.course.literals import read_literal
from unknot.sandbox.jobs import CaseRun, run_case
from unknot.sandbox.sandbox import Sandbox, Session
from unknot.sandbox.verdicts import clip, over_limit

_FUNCTION = re.compile(r"^def check\(", re.M)
_ACCEPTED, _WRONG = 42, 43  # the exit statuses of a Kattis output validator
_FEEDBACK = "feedback/teammessage.txt"
_SECONDS, _MEMORY = 10, 1024
# The texts come as standard input: a large literal would be slow to compile.
_LAY = """\
def _texts():
    import json
    return json.load(open(0, closefd=False))
"""
_AS_VALIDATOR = """\
def _lay():
    import os
    given, expected, got = _texts()
    os.mkdir("feedback")
    for name, text in (("input", given), ("answer", expected), ("output", got)):
        with open(name, "w") as file:
            file.write(text)
    os.dup2(os.open("output", os.O_RDONLY), 0)
_lay()
"""


class _CheckerFailedError(InputError):
    pass


class Checker:
    """For one thread. It is false where the assignment has none, and its jail starts when used."""

    def __init__(self, sandbox: Sandbox, assignment: Assignment) -> None:
        self._sandbox, self._assignment = sandbox, assignment
        self._stack = ExitStack()

    def __bool__(self) -> bool:
        return bool(self._assignment.checker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def objection(self, given: str, expected: str, got: str) -> str | None:
        """None if `got` is right. Otherwise what the checker says, which may be nothing."""
        try:
            return self._ask(given, expected, got)
        except _CheckerFailedError:
            # Checkers do trip over malformed output. One that trips over the answer is at fault.
            self._ask(given, expected, expected)
            return "The checker cannot read this output."

    def _ask(self, given: str, expected: str, got: str) -> str | None:
        texts = json.dumps([given, expected, got], ensure_ascii=False)
        if self._is_function:
            call = "(lambda said: said if isinstance(said, str) else bool(said))(check(*_texts()))"
            result = self._run(Case("checker", Kind.CALL, call, "0", stdin=texts), (0,))
            said = read_literal(result.value) if result.value else False
            return None if said is True else clip(str(said or ""))
        args = ("input", "answer", "feedback/", *self._assignment.settings.checker_args)
        test = Case("checker", Kind.INPUT, texts, "", args=args, writes=(File(_FEEDBACK, b""),))
        result = self._run(test, (_ACCEPTED, _WRONG))
        said = result.written.get(_FEEDBACK, b"").decode(errors="replace")
        return None if result.run.exit_code == _ACCEPTED else clip(said.strip())

    def _run(self, test: Case, statuses: tuple[int, ...]) -> CaseRun:
        try:
            result = run_case(self._session, test)
        except SourceError as error:
            raise InputError(f"checker.py: {error}") from error
        fault = over_limit(result.run, result.error, self._session.limits)
        if not fault and result.run.exit_code in statuses:
            return result
        # Its own message may quote a hidden test.
        cause = fault[1] if fault else result.error.replace("SystemExit", "")
        raise _CheckerFailedError(
            f"checker.py fails on a test's own answer: {cause}"
            if cause
            else "checker.py must define check(given, expected, got), or exit with 42 or 43"
        )

    @cached_property
    def _is_function(self) -> bool:
        source = self._assignment.checker
        return bool(_FUNCTION.search(source)) and not re.search(r"\b(argv|argparse)\b", source)

    @cached_property
    def _session(self) -> Session:
        settings = AssignmentSettings.model_validate(
            {"module": "checker", "time_limit": _SECONDS, "memory_limit": _MEMORY}
            | {"python": self._assignment.settings.python}
        )
        prelude = _LAY + ("" if self._is_function else _AS_VALIDATOR)
        longest = max(self._assignment.tests, key=lambda test: len(test.given + test.expected))
        sizing = Case("", Kind.INPUT, "", longest.given + longest.expected)
        own = Assignment((sizing,), settings, prelude=prelude, files=self._data)
        return self._stack.enter_context(self._sandbox.session(self._assignment.checker, own))

    @property
    def _data(self) -> tuple[File, ...]:
        """Not the modules, which may be the student's: one could take the checker over."""
        data = (file for file in self._assignment.files if not file.path.endswith(".py"))
        return tuple(File(file.path, file.data) for file in data)  # private ones too
