"""Ruff's fixes for a program, each on its own, from one run."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from unknot.gate.policy.ruff import ruff_findings
from unknot.program.nodes import nodes_of
from unknot.program.spans import Span, Spans, spliced
from unknot.refactor.rules.catalog import Rewrite, Rule
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.preconditions import in_context
from unknot.refactor.rules.subject import Subject


def ruff_fixes(program: Subject, rules: Iterable[Rule]) -> Iterator[Rewrite]:
    """In the order of the rules and their ruff codes, then of lines."""
    ruff_codes = {each: rule for rule in rules for each in rule.ruff_codes}
    findings = ruff_findings(program.code, ruff_codes) if ruff_codes else []
    for ruff_code, rule in ruff_codes.items():
        for found in findings:
            if found["code"] == ruff_code and found["fix"]:
                yield from _rewrite(program, rule, found)


def _rewrite(program: Subject, rule: Rule, found: dict[str, Any]) -> Iterator[Rewrite]:
    splices = [(*_span(program.spans, edit), edit["content"]) for edit in found["fix"]["edits"]]
    node = _node_at(program, _span(program.spans, found))
    # ruff lays out a comment inside an expression badly.
    if node and not (isinstance(node, ast.expr) and program.has_comments(node, inside=True)):
        safety = min(rule.safety(program, node), in_context(program, node))
        if safety is not Safety.UNSAFE:
            code = spliced(program.code, splices)
            if not program.code.startswith("\n"):  # the gap below a first import goes with it
                code = code.lstrip("\n")
            yield Rewrite(rule, code, found["location"]["row"], safety is Safety.SAFE)


def _span(spans: Spans, found: dict[str, Any]) -> Span:
    start, end = found["location"], found["end_location"]
    return spans.offset(start["row"], start["column"] - 1), spans.offset(
        end["row"], end["column"] - 1
    )


def _node_at(program: Subject, span: Span) -> ast.expr | ast.stmt | None:
    """The smallest that covers the span."""
    nodes: list[ast.expr | ast.stmt] = nodes_of(program.tree, ast.expr, ast.stmt)
    spans = {node: program.spans.of(node) for node in reversed(nodes)}
    covering = (node for node, (start, end) in spans.items() if start <= span[0] and span[1] <= end)
    return min(covering, key=lambda node: spans[node][1] - spans[node][0], default=None)
