"""A visible test as it runs with nothing private in the jail. Only such a run is shown."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from unknot.core.errors import LimitError, SourceError
from unknot.course.assignment import Assignment, Case, File
from unknot.course.literals import read_literal
from unknot.course.project import as_utf8
from unknot.course.stand_ins import ANSWERS, IMPORT, StandIn, asked_by, private_files
from unknot.sandbox.jail import inside_file
from unknot.sandbox.jobs import is_secret, run_case
from unknot.sandbox.sandbox import Sandbox

_Answers = dict[str, dict[str, str]]
"""For each `path:name`, the answer to each call."""


def public_test(sandbox: Sandbox, assignment: Assignment, test: Case) -> Case:
    """Its private data is gone, and its private modules know only their answers to this test.

    Run it with `private=False`.
    """
    if not is_secret(assignment, test):
        return test
    stand_ins, withheld = private_files(assignment, test)
    files = [replace(file, private=False) for file in test.files if file.path not in withheld]
    test = replace(test, files=tuple(files))
    with suppress(LimitError):  # the answers are too long
        if stand_ins:
            answers = _recorded(sandbox, assignment, test, stand_ins)
            files += [_answers_module(answers), *(_replaying(one, test) for one in stand_ins)]
        return replace(test, files=tuple(files))
    return test


def _recorded(
    sandbox: Sandbox, assignment: Assignment, test: Case, stand_ins: Sequence[StandIn]
) -> _Answers:
    """No student's code is in this jail, so none chooses what the modules are asked."""
    answers: _Answers = defaultdict(dict)
    if not any(one.replaced or IMPORT in one.code for one in stand_ins):
        return answers
    watched = replace(test, files=(*test.files, _answers_module({}), *map(_recording, stand_ins)))
    program = assignment.reference or _blank_program(assignment, test)
    with suppress(SourceError), sandbox.session(program, assignment, True) as session:
        for event, asked, answer in run_case(session, watched, private=False).rows:
            with suppress(ValueError):
                if event.startswith("answer ") and [read_literal(answer)]:
                    answers[event.removeprefix("answer ")].setdefault(asked, answer)
    return answers


def _blank_program(assignment: Assignment, test: Case) -> str:
    names = asked_by(test, assignment)
    return f"globals().update(dict.fromkeys({sorted(names)}, {IMPORT}.Anything()))\n"


def _answers_module(answers: _Answers) -> File:
    known = f"\nknown.update({dict(answers)!a})\n"
    return File(f"{ANSWERS}.py", inside_file("answers.py") + known.encode())


def _recording(stand_in: StandIn) -> File:
    call = f"\n{IMPORT}.record(globals(), {stand_in.path!a}, {list(stand_in.replaced)!a})\n"
    return File(stand_in.path, as_utf8(stand_in.recording + call))


def _replaying(stand_in: StandIn, test: Case) -> File:
    path = stand_in.path
    lines = [
        "from __future__ import annotations",
        "" if path.endswith("__init__.py") else f"__getattr__ = {IMPORT}.missing",
        *(f"{name} = {IMPORT}.replay({path!a}, {name!a})" for name in stand_in.replaced),
    ]
    return File(path, as_utf8("\n".join([*([] if path == test.path else lines), stand_in.code])))
