"""The model-free proposer: small named rewrites, each with a lesson. See docs/rules.md."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.program.metrics import cyclomatic
from unknot.program.nodes import nodes_of
from unknot.refactor.rules.catalog import RULES, Rewrite, Rule
from unknot.refactor.rules.edits import Safety, safety_of
from unknot.refactor.rules.preconditions import in_context
from unknot.refactor.rules.render import presentable, render
from unknot.refactor.rules.respellings import respellings
from unknot.refactor.rules.ruff_fixes import ruff_fixes
from unknot.refactor.rules.subject import Place, Subject

__all__ = ["RULES", "Rewrite", "Rule", "rewrites"]

_COMPARE_TO_TRUE = next(rule for rule in RULES if rule.name == "compare-to-true")
_LOOPS: tuple[type[ast.For | ast.While], ...] = (ast.For, ast.While)
_TO_TRUE = re.compile(r"[=!]= *(True|False)\b")


def rewrites(
    code: str, tick: Callable[[], None] = lambda: None, rules: Sequence[Rule] = RULES
) -> Iterator[Rewrite]:
    """Every rewrite of `code` that its preconditions allow, the most valuable first.

    `tick` is called at each place that a rule looks at, and what it raises ends the work.
    """
    program = Subject(code)
    seen = {code}
    for rewrite in _candidates(program, rules, tick):
        tick()
        if rewrite.code not in seen and presentable(code, rewrite.code):
            seen.add(rewrite.code)
            yield rewrite


def _candidates(
    program: Subject, rules: Sequence[Rule], tick: Callable[[], None]
) -> Iterator[Rewrite]:
    for rule in rules:
        for rewrite in _applied(rule, program, program.places(*rule.kinds), tick):
            yield from _tidied(program.code, rewrite)
            yield rewrite
    for loop in program.places(*_LOOPS):
        yield from _respelt(program, loop, rules, tick)
    yield from ruff_fixes(program, rules)


def _respelt(
    program: Subject, loop: ast.For | ast.While, rules: Sequence[Rule], tick: Callable[[], None]
) -> Iterator[Rewrite]:
    """What the rules make of the loop in another spelling, if that has fewer decisions."""
    for edit in respellings(program, loop):
        safety = min(safety_of(edit), in_context(program, loop))
        code = None if safety is Safety.UNSAFE else render(program, edit)
        if not code or not presentable(program.code, code):
            continue
        other = Subject(code)
        place = other.places(*_LOOPS)[program.places(*_LOOPS).index(loop)]
        for rule in (rule for rule in rules if ast.For in rule.kinds):
            for each in _applied(rule, other, [place], tick):
                if presentable(code, each.code) and _has_lost_a_loop(other, each.code):
                    yield Rewrite(rule, each.code, loop.lineno, each.safe and safety is Safety.SAFE)


def _has_lost_a_loop(before: Subject, code: str) -> bool:
    """And with it a decision, which a comprehension in its place would keep."""
    after = parse(code)
    is_gone = len(nodes_of(after, *_LOOPS)) < len(before.every(*_LOOPS))
    return is_gone and cyclomatic(after) < cyclomatic(before.tree)


def _applied(
    rule: Rule, program: Subject, places: Iterable[Place], tick: Callable[[], None] = lambda: None
) -> Iterator[Rewrite]:
    for node in places:
        tick()
        for edit in rule.find(program, node):
            safety = safety_of(edit)
            if safety is not Safety.UNSAFE:
                safety = min(safety, in_context(program, node))
            if safety is not Safety.UNSAFE and (code := render(program, edit)) is not None:
                yield Rewrite(rule, code, node.lineno, safety is Safety.SAFE)


def _tidied(before: str, rewrite: Rewrite) -> Iterator[Rewrite]:
    """A line that a rule writes should not pass `== True` on, where it can do without."""
    old = {line.strip() for line in before.split("\n")}
    rows = enumerate(rewrite.code.split("\n"), 1)
    new = {row for row, line in rows if line.strip() not in old and _TO_TRUE.search(line)}
    if not new:
        return
    try:
        program = Subject(rewrite.code)
    except SourceError:
        return
    places = (node for node in program.places(*_COMPARE_TO_TRUE.kinds) if node.lineno in new)
    if fix := next(_applied(_COMPARE_TO_TRUE, program, places), None):
        tidy = replace(rewrite, code=fix.code, safe=rewrite.safe and fix.safe)
        yield from _tidied(before, tidy)
        yield tidy
