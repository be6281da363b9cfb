"""What one document's text tells: each function's complexity, and the rules' rewrites."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from tokenize import COMMENT

from lsprotocol import types

from unknot.core.errors import InputError
from unknot.core.limits import MAX_PROJECT_FILE_BYTES
from unknot.core.source import Source, parse
from unknot.course.assignment import Assignment, AssignmentSettings, Case, Kind
from unknot.gate.policy.objections import objection
from unknot.lsp.documents import Document
from unknot.lsp.editor import SOURCE
from unknot.program.metrics import cyclomatic
from unknot.program.nodes import FUNCTIONS, nodes_of
from unknot.program.tokens import tokens

_CPU_SECONDS = 1.5
_NO_RULES = Assignment((Case("", Kind.INPUT, "", ""),), AssignmentSettings.model_validate({}))


@dataclass(frozen=True)
class QuickFix:
    name: str
    lesson: str
    line: int
    code: str

    def diagnostic(self, document: Document) -> types.Diagnostic:
        span, severity = document.span(self.line, self.line), types.DiagnosticSeverity.Hint
        return types.Diagnostic(span, self.lesson, severity, code=self.name, source=SOURCE)


@lru_cache(maxsize=32)
def tips(code: str, assignment: Assignment | None) -> tuple[QuickFix, ...]:
    """Nothing is run, so only what is safe by its preconditions. A long file gets the best."""
    from unknot.refactor.rules import rewrites
    from unknot.refactor.search import complexity

    found: dict[tuple[str, int], QuickFix] = {}
    deadline = time.thread_time() + _CPU_SECONDS
    with suppress(InputError):
        for each in rewrites(Source(code).code):
            if each.rule.name in (assignment or _NO_RULES).rules_off:
                continue
            is_sound = each.safe and _commented(each.code) == _commented(code)
            no_worse = is_sound and complexity(each.code) <= complexity(code)
            if no_worse and not objection(code, each.code, assignment or _NO_RULES):
                tip = QuickFix(each.rule.name, each.rule.lesson, each.line, each.code)
                found.setdefault((tip.name, tip.line), tip)
            if time.thread_time() > deadline:
                break
    return tuple(found.values())


def _commented(code: str) -> list[str]:
    """For each comment, the code beside it or below it. No step would tell of one that moved."""
    rows = code.split("\n")
    found = (token.start[0] for token in tokens(code) if token.type == COMMENT)
    below = ((line for line in rows[row - 1 :] if line.strip()[:1] not in "#") for row in found)
    return [next(lines, "").strip() for lines in below]


class Complexities:
    """Of one document. While it does not parse, a function keeps the figure that it had."""

    def __init__(self) -> None:
        self._last: list[tuple[str, int]] = []

    def of(self, document: Document) -> list[tuple[int, int]]:
        """Each function's line and CC."""
        try:
            tree = parse(Source(document.code, limit=MAX_PROJECT_FILE_BYTES).code, True)
            found = sorted((node.lineno, cyclomatic(node)) for node in nodes_of(tree, *FUNCTIONS))
        except (InputError, RecursionError):
            return list(self._as_before(document))
        self._last = [(document.rows[line - 1], cc) for line, cc in found]
        return found

    def _as_before(self, document: Document) -> Iterator[tuple[int, int]]:
        line = 0
        for header, cc in self._last:
            with suppress(ValueError):
                line = document.rows.index(header, line) + 1
                yield line, cc
