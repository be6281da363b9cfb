"""Versions of a program with one decision left out. Most are wrong, and only runs can tell."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unknot.change.lessons import TEXTS, Lesson
from unknot.gate.behaviour.dropping import DroppedCase
from unknot.program.flow import jumps, leaves
from unknot.program.interface import is_main_guard
from unknot.program.nodes import (
    COMPREHENSIONS,
    FUNCTIONS,
    LOOPS,
    Code,
    called,
    contains,
    last_name,
    names,
    nodes_of,
)
from unknot.refactor.rules.conditions import with_run
from unknot.refactor.rules.edits import Replace, Safety, Swap
from unknot.refactor.rules.patterns import occurrences
from unknot.refactor.rules.preconditions import in_context
from unknot.refactor.rules.render import presentable, render
from unknot.refactor.rules.subject import Subject

LESSONS = _CHECK, _LAST_CASE, _OPERAND = tuple(
    Lesson(name, TEXTS["lessons"][name])
    for name in ("needless-check", "last-case-else", "simpler-condition")
)


@dataclass(frozen=True)
class Shrink:
    """The program as if `test` never had this `outcome`."""

    program: Subject
    test: ast.expr
    outcome: bool
    edit: Replace | Swap
    lesson: Lesson
    extra_work: Sequence[ast.stmt] = ()
    """What then runs where it used to be skipped."""

    @property
    def case(self) -> DroppedCase:
        return DroppedCase(self.program.spans.of(self.test), self.outcome)

    @property
    def identity(self) -> tuple[str, str, bool]:
        """The same in a later version of the program, unless the statement has changed."""
        return ast.dump(self.program.statement_of(self.test)), ast.dump(self.test), self.outcome

    def code(self) -> str | None:
        code = render(self.program, [self.edit])
        return code if code and presentable(self.program.code, code) else None


def shrinks(code: str) -> Iterator[Shrink]:
    """Whole branches first, and then parts of conditions."""
    program = Subject(code)
    found = (
        *(each for node in program.places(ast.If) for each in _without_branch(program, node)),
        *(each for node in program.places(ast.IfExp) for each in _without_choice(program, node)),
        *(each for node in program.places(ast.BoolOp) for each in _without_operand(program, node)),
    )
    return filter(_is_worth_trying, found)


def _without_branch(program: Subject, branch: ast.If) -> Iterator[Shrink]:
    if is_main_guard(branch) or jumps([branch], ast.Break):  # to stop early saves time
        return
    is_elif, rest = program.is_elif(branch), program.after(branch)
    if branch.orelse or is_elif or len(program.block(branch)) > 1:
        work = [*branch.orelse, *(rest if leaves(branch.body) else [])]
        yield Shrink(program, branch.test, True, Replace([branch], branch.orelse), _CHECK, work)
    if program.impure_calls(branch.body) or contains(branch.body, *LOOPS):
        return  # a test that spares such work says when it is needed
    unreachable = rest if leaves(branch.body) and not is_elif else []
    lesson = _LAST_CASE if is_elif and not branch.orelse else _CHECK
    edit = Replace([branch, *unreachable], branch.body)
    yield Shrink(program, branch.test, False, edit, lesson, branch.body)


def _without_choice(program: Subject, choice: ast.IfExp) -> Iterator[Shrink]:
    for outcome, other in ((True, choice.orelse), (False, choice.body)):
        yield Shrink(program, choice.test, outcome, Swap(choice, program.text(other)), _CHECK)


def _without_operand(program: Subject, test: ast.BoolOp) -> Iterator[Shrink]:
    """Only one that a reader can see to be spare: the others are about the same values.

    A condition that is returned or stored says what something means, and keeps its parts.
    """
    for at, part in enumerate(test.values if program.is_tested(test) else ()):
        others = [each for each in test.values if each is not part]
        places = [each.slice for each in nodes_of(others, ast.Subscript)]
        is_bound = isinstance(part, ast.Compare) and not contains(part, ast.Subscript)
        if _values(program, part) <= _values(program, others) and not (
            is_bound and names(part) & names(places)
        ):
            shorter = Swap(test, with_run(program, test, at, at + 1))
            yield Shrink(program, part, isinstance(test.op, ast.Or), shorter, _OPERAND)


def _values(program: Subject, code: Code) -> set[str]:
    """The variables and the attributes of `self` that it reads."""
    variables = {each.id for each in nodes_of(code, ast.Name) if program.is_shadowed(each)}
    own = (each for each in nodes_of(code, ast.Attribute) if last_name(each.value) == "self")
    return variables | {f"self.{each.attr}" for each in own}


def _is_worth_trying(shrink: Shrink) -> bool:
    """Without one of its tests, a `while` loop may never end."""
    program, test = shrink.program, shrink.test
    if any(isinstance(each, ast.While) for each in program.ancestors(test)):
        return False
    if not program.is_pure(test) or in_context(program, test) is Safety.UNSAFE:
        return False
    return not _saves_time(program, test, shrink.extra_work)


def _saves_time(program: Subject, test: ast.expr, work: Sequence[ast.stmt]) -> bool:
    """A test that keeps a result, or prunes a search, matters though it changes no answer."""
    stores = [target for line in nodes_of(work, ast.Assign) for target in line.targets]
    holders = [each.value if isinstance(each, ast.Subscript) else each for each in stores]
    if any(occurrences(holder, test) for holder in holders) and contains(work, ast.Call):
        return True
    function = program.around(test, *FUNCTIONS)
    calls = {called(call) for call in nodes_of(function, ast.Call)}
    is_recursive = getattr(function, "name", None) in calls
    is_repeated = is_recursive or program.around(test, *LOOPS) is not program.tree
    own = {each.name for each in program.every(ast.FunctionDef)}
    calls_own = any(called(call) in own for call in nodes_of(work, ast.Call))
    return is_repeated and (calls_own or contains(work, *LOOPS, *COMPREHENSIONS))
