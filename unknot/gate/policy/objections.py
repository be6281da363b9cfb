"""What a suggestion may not bring in or lose, whatever it does for the complexity."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain

from unknot.change.comment_fates import Fate, fates, without_stale_comments
from unknot.change.comments import LONG_LINE
from unknot.change.sentences import brief
from unknot.core.notebooks import MARKER, locked_cells
from unknot.core.source import parse
from unknot.course.assignment import Assignment, Case, Kind
from unknot.gate.policy.bugs import tidied_away
from unknot.gate.policy.constraints import Constraints
from unknot.gate.policy.memorised import is_memorised
from unknot.gate.policy.readability import reads_worse
from unknot.gate.policy.tricks import Trick, tricks
from unknot.program.interface import definitions, is_main_guard
from unknot.program.pieces import indent_of, read
from unknot.program.references import References


def objection(original: str, candidate: str, assignment: Assignment) -> str | None:
    """The first reason not to show `candidate`. Raises `SourceError` unless both compile."""
    old, new = _facts(original), _Facts(candidate)
    reasons = chain(
        _interface(old, new, assignment),
        _cells(original, candidate),
        _bugs(original, candidate),
        _comments(original, candidate),
        _prose(old, new),
        _memorised(old, new, assignment),
        _obscure(old, new),
        _cramped(old, new),
        _worse(original, candidate),
    )
    why = Constraints(assignment, original).breach(candidate) or next(reasons, None)
    return why and f"The suggestion {why}."


class _Facts:
    def __init__(self, code: str) -> None:
        self.program = read(code)
        self.references = References(self.program.tree)
        self.definitions = definitions(self.program)
        self.functions = {name.rpartition(".")[2] for name in self.definitions}

    @cached_property
    def own_tricks(self) -> Counter[Trick]:
        return tricks(self.references, self.functions)

    @cached_property
    def prose(self) -> Counter[str]:
        strings = [piece.node for piece in self.program.pieces if piece.is_prose]
        return Counter(ast.literal_eval(vars(node)["value"]) for node in strings)

    @cached_property
    def code_lines(self) -> list[str]:
        """Without comments and docstrings."""
        found: list[str] = []
        for piece in self.program.pieces:
            rows = piece.text.split("\n")
            for row, comment in piece.inner:
                rows[row] = rows[row].removesuffix(comment).rstrip()
            start = found.pop() + piece.glue if piece.packed else piece.indent
            found += [""] if piece.is_prose else [start + rows[0], *rows[1:]]
        return found

    @property
    def is_guarded(self) -> bool:
        return any(map(is_main_guard, self.program.tree.body))

    @property
    def outdented(self) -> int:
        """The later lines of statements that are indented less than their first."""
        return sum(
            len(indent_of(line)) < len(piece.indent)
            for piece in self.program.pieces
            for row, line in enumerate(piece.text.split("\n"))
            if row and line.strip() and row not in piece.quoted
        )

    @property
    def packed(self) -> int:
        return sum(piece.packed for piece in self.program.pieces)


_facts = lru_cache(maxsize=32)(_Facts)


def _interface(old: _Facts, new: _Facts, assignment: Assignment) -> Iterator[str]:
    for name, definition in old.definitions.items():
        if name not in new.definitions:
            yield f"removes or renames the {definition.kind} `{name}`"
        elif not new.definitions[name].is_called_as(definition):
            yield f"changes the signature of the {definition.kind} `{name}`"
    if old.is_guarded and not new.is_guarded:
        yield "drops the `__main__` guard, so the program would run when it is imported"
    lost = old.references.names.module.bound - new.references.names.module.bound
    for name in sorted(lost & _names_in_use(assignment.tests, assignment.prelude)):
        yield f"no longer defines `{name}`, which the tests use"


@lru_cache(maxsize=8)
def _names_in_use(tests: tuple[Case, ...], prelude: str) -> frozenset[str]:
    """What the calls, and the prelude's functions, expect the program to define."""
    sources = [prelude, *(test.given.strip() for test in tests if test.kind is Kind.CALL)]
    variables = (References(parse(source)).names.variables for source in sources)
    return frozenset(name for found in variables for scope, name in found if scope is None)


def _cells(original: str, candidate: str) -> Iterator[str]:
    if MARKER.findall(original) != MARKER.findall(candidate):
        yield "loses or moves a cell of the notebook"
    elif locked_cells(original) != locked_cells(candidate):
        yield "changes a cell that the course has locked"


def _bugs(original: str, candidate: str) -> Iterator[str]:
    for bug in tidied_away(original, candidate):
        yield f"rewrites the likely bug on line {bug.line}, which would hide it"


def _comments(original: str, candidate: str) -> Iterator[str]:
    """Each comment stays with its code, and goes only with its code."""
    judged, left = fates(original, candidate), Counter(read(candidate).comments)
    for remark, fate in judged:
        if fate is Fate.HOMELESS:
            yield f"leaves the comment `{brief(remark.text)}` no line of its own to describe"
    needed = Counter(remark.text for remark, fate in judged if fate is Fate.STAYS)
    for text in needed - left:
        yield f"loses or changes the comment `{brief(text)}`"
    if without_stale_comments(original, candidate) != candidate:
        yield "keeps a comment whose code is gone or inverted"


def _prose(old: _Facts, new: _Facts) -> Iterator[str]:
    for name, definition in old.definitions.items():
        if definition.docstring not in (None, new.definitions[name].docstring):
            yield f"loses or changes the docstring of `{name}`"
    was, now = (ast.get_docstring(facts.program.tree, clean=False) for facts in (old, new))
    if was not in (None, now):
        yield "loses or changes the program's docstring"
    for text in old.prose - new.prose:
        yield f"loses or changes the note `{brief(text)}`"


def _memorised(old: _Facts, new: _Facts, assignment: Assignment) -> Iterator[str]:
    if is_memorised(old.program.tree, new.program.tree, assignment.tests):
        yield "holds the tests' inputs or answers as literals, in place of working them out"


def _obscure(old: _Facts, new: _Facts) -> Iterator[str]:
    brought = tricks(new.references, old.functions) - old.own_tricks
    yield from (trick.value for trick in Trick if trick in brought)


def _cramped(old: _Facts, new: _Facts) -> Iterator[str]:
    if new.packed > old.packed:
        yield "packs several statements onto one line"
    if new.outdented > old.outdented:
        yield "continues a statement to the left of where it starts"
    limit = max(LONG_LINE, *map(len, old.code_lines), 0)
    own = {line.strip() for line in old.code_lines}
    for line in new.code_lines:
        if len(line) > limit and line.strip() not in own:
            yield f"has a new line of {len(line)} columns, where {limit} is the most"


def _worse(original: str, candidate: str) -> Iterator[str]:
    yield from filter(None, [reads_worse(original, candidate)])
