"""A visible test as it runs with nothing private in the jail. Only such a run is shown."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from unknot.core.errors import LimitError, SourceError
from unknot.course.assignment import Assignment, Case, File
from unknot.course.literals import read_literal
from unknot.course.stand_ins import StandIn, asked_by, private_files
from unknot.sandbox.jail import inside_file
from unknot.sandbox.jobs import is_secret, run_case
from unknot.sandbox.sandbox import Sandbox

_MODULE = "_unknot_answers"
_IMPORT = f"__import__({_MODULE!r})"

_Answers = dict[str, dict[str, str]]
"""For each `path:name`, the answer to each call."""


def public_test(sandbox: Sandbox, assignment: Assignment, test: Case) -> Case:
    """Its private data is gone, and its private modules know only their answers to this test.

    Run it with `private=False`.
    """
    if not is_secret(assignment, test):
        return test
    stand_ins, withheld = private_files(assignment, test)
    files = [file for file in test.files if file.path not in withheld]
    if stand_ins:
        files.append(File(f"{_MODULE}.py", inside_file("answers.py")))
    test = replace(test, files=tuple(replace(file, private=False) for file in files))
    with suppress(LimitError):  # the answers are too long
        answers = _recorded(sandbox, assignment, test, stand_ins)
        return replace(test, files=(*test.files, *(_replaying(s, answers) for s in stand_ins)))
    return test


def _recorded(
    sandbox: Sandbox, assignment: Assignment, test: Case, stand_ins: Sequence[StandIn]
) -> _Answers:
    """No student's code is in this jail, so none chooses what the modules are asked."""
    answers: _Answers = defaultdict(dict)
    if not any(stand_in.replaced for stand_in in stand_ins):
        return answers
    watched = replace(test, files=(*test.files, *map(_recording, stand_ins)))
    program = assignment.reference or _blank_program(assignment, test)
    with suppress(SourceError), sandbox.session(program, assignment, True) as session:
        for event, asked, answer in run_case(session, watched, private=False).rows:
            with suppress(ValueError):
                if event.startswith("answer ") and [read_literal(answer)]:
                    answers[event.removeprefix("answer ")].setdefault(asked, answer)
    return answers


def _blank_program(assignment: Assignment, test: Case) -> str:
    names = asked_by(test, assignment)
    return f"globals().update(dict.fromkeys({sorted(names)}, {_IMPORT}.Anything()))\n"


def _recording(stand_in: StandIn) -> File:
    path = stand_in.file.path
    call = f"\n{_IMPORT}.record(globals(), {path!a}, {list(stand_in.replaced)!a})\n"
    return File(path, stand_in.file.data + call.encode())


def _replaying(stand_in: StandIn, answers: _Answers) -> File:
    path = stand_in.file.path
    known = {name: answers.get(f"{path}:{name}", {}) for name in stand_in.replaced}
    lines = [
        "from __future__ import annotations",
        "" if path.endswith("__init__.py") else f"__getattr__ = {_IMPORT}.missing",
        *(f"{name} = {_IMPORT}.replay({name!r}, {table!r})" for name, table in known.items()),
    ]
    return File(path, "\n".join([*lines, stand_in.code]).encode())
