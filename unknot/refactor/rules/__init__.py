"""The model-free proposer: small named rewrites, each with a lesson. See docs/rules.md."""

import re
from collections.abc import Callable, Iterator

from unknot.refactor.rules.catalog import RULES, Rewrite, Rule
from unknot.refactor.rules.render import presentable, render
from unknot.refactor.rules.ruff_fixes import ruff_fixes
from unknot.refactor.rules.subject import Subject

__all__ = ["RULES", "Rewrite", "Rule", "rewrites"]

_COMPARE_TO_TRUE = [rule for rule in RULES if rule.name == "compare-to-true"]
_TO_TRUE = re.compile(r"[=!]= *(True|False)\b")


def rewrites(code: str, tick: Callable[[], None] = lambda: None) -> Iterator[Rewrite]:
    """Every rewrite of `code`, the most valuable first. Each still has to pass the gate.

    `tick` is called at each place that a rule looks at, and what it raises ends the work.
    """
    program = Subject(code)
    seen = {code}
    for rewrite in _candidates(program, tick):
        tick()
        if rewrite.code not in seen and presentable(code, rewrite.code):
            seen.add(rewrite.code)
            yield rewrite


def _candidates(program: Subject, tick: Callable[[], None]) -> Iterator[Rewrite]:
    for rule in RULES:
        for node in program.places(*rule.kinds):
            tick()
            for edit in rule.find(program, node):
                if (code := render(program, edit)) is not None:
                    for version in (*_tidied(program.code, code), code):
                        yield Rewrite(rule, version, node.lineno)
    yield from ruff_fixes(program.code, RULES)


def _tidied(before: str, code: str) -> Iterator[str]:
    """A line that a rule writes should not pass `== True` on, where it can do without."""
    old = {line.strip() for line in before.split("\n")}
    rows = enumerate(code.split("\n"), 1)
    new = {row for row, line in rows if line.strip() not in old and _TO_TRUE.search(line)}
    for fix in ruff_fixes(code, _COMPARE_TO_TRUE) if new else ():
        if fix.line in new:
            yield from _tidied(before, fix.code)
            yield fix.code
            return
