"""Which comments move into the new function. One that a copy lacks may be false for that copy."""

import ast
import re
import tokenize
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from unknot.clones.extract.sites import Site
from unknot.program.nodes import FUNCTIONS, is_prose
from unknot.program.tokens import tokens

_DIRECTIVE = re.compile(r"#\s*(noqa|type:|pragma|pylint:|fmt:|nosec)")


@dataclass(frozen=True)
class Remark:
    """A comment, or a string that serves as one. Equal in copies that have it at one place."""

    rows: tuple[str, ...]
    statements_above: int
    line: int = field(compare=False)
    string: ast.AST | None = field(default=None, compare=False)


def remarks(site: Site) -> list[Remark]:
    """Without directives such as `noqa`, which belong to their lines."""
    statements = (node for node in site.nodes if isinstance(node, ast.stmt))
    starts = sorted(each.lineno for each in statements if not is_prose(each))
    found = []
    first, last = site.fragment.start, site.fragment.end
    for token in tokens("".join(site.module.rows[first - 1 : last])):
        line = first + token.start[0] - 1
        if token.type == tokenize.COMMENT and not _DIRECTIVE.match(token.string):
            found.append(Remark((token.string.rstrip(),), bisect_right(starts, line), line))
    for node in site.nodes:
        is_docstring = (
            isinstance(parent := site.module.parent[node], FUNCTIONS)
            and parent is not site.scope.node
        )
        if is_prose(node) and not is_docstring:
            rows = (row.strip() for row in vars(node)["value"].value.splitlines())
            line, text = (
                vars(node)["lineno"],
                (f"# {row}" for row in rows if row and row.isprintable()),
            )
            found.append(Remark(tuple(text), bisect_right(starts, line), line, node))
    return sorted(found, key=lambda each: each.line)


def unshared(sites: Sequence[Site]) -> list[list[Remark]]:
    """For each copy, those that stay above its call. Raises `Declined` if they cannot."""
    found = list(map(remarks, sites))
    own = [[each for each in some if any(each not in other for other in found)] for some in found]
    for site, kept in zip(sites, own, strict=True):
        _check_branches(site, kept)
    return own


def _check_branches(site: Site, kept: Sequence[Remark]) -> None:
    """Above one call, `# even` and `# odd` would contradict each other."""
    for node in site.nodes:
        if isinstance(node, ast.If) and node.orelse:
            middle = vars(node.body[-1])["end_lineno"]
            inside = [
                each.line for each in kept if node.lineno <= each.line <= vars(node)["end_lineno"]
            ]
            if inside and inside[0] <= middle < inside[-1]:
                raise site.decline("its branches have comments that another copy lacks", node)
