"""Moving a copy's own text: its comments and layout go with it."""

import ast
import copy
from collections.abc import Mapping, Sequence

from unknot.clones.extract.comments import Remark
from unknot.clones.extract.sites import Site, SourceModule
from unknot.core.source import lines
from unknot.core.unparsing import unparse
from unknot.program.nodes import is_prose
from unknot.program.pieces import ended, indent_of
from unknot.program.spans import spliced
from unknot.program.tokens import tokens

_WIDTH = 88


def body_of(
    site: Site, replaced: Mapping[ast.AST, str], without: Sequence[Remark], indent: str
) -> str:
    """The copy at another indentation, with these nodes' text replaced."""
    spans, splices = site.module.spans, [_removal(site, each) for each in without]
    for node, new in _outermost(site, replaced).items():
        start, end = spans.of(node)
        left, right = (" " if spans.code[at : at + 1].isalnum() else "" for at in (start - 1, end))
        splices.append((start, end, left + new + right))
    first, last = spans.offset(site.fragment.start), spans.offset(site.fragment.end + 1)
    text = ended(spliced(spans.code, splices, first, last))
    quoted = {row for token in tokens(text) for row in range(token.start[0], token.end[0])}
    return "".join(
        row if number in quoted or not row.strip() else _shifted(row, site.indent, indent)
        for number, row in enumerate(lines(text))
    )


def _removal(site: Site, remark: Remark) -> tuple[int, int, str]:
    """With its lines, if it has them to itself."""
    module, spans, string = site.module, site.module.spans, remark.string
    if isinstance(string, ast.stmt):
        (start, end), last = spans.of(string), vars(string)["end_lineno"]
        is_alone = (
            not spans.before(string).strip()
            and not spans.code[end : spans.offset(last + 1)].strip()
        )
        if not is_alone or all(map(is_prose, module.block(string))):
            return start, end, "pass"
        return spans.offset(remark.line), spans.offset(last + 1), ""
    row, start = module.rows[remark.line - 1], spans.offset(remark.line)
    code = row.rstrip().removesuffix(remark.rows[0]).rstrip()
    return start + len(code), start + len(row.rstrip("\r\n") if code else row), ""


def _shifted(row: str, old: str, new: str) -> str:
    return new + (row.removeprefix(old) if row.startswith(old) else row.lstrip(" \t"))


def _outermost(site: Site, replaced: Mapping[ast.AST, str]) -> dict[ast.AST, str]:
    """Before Python 3.12, the parts of an f-string have no true position. It is written anew."""
    found = {}
    for node, new in replaced.items():
        around = list(site.module.ancestors(node))
        if any(outer in replaced for outer in around):
            continue
        strings = [outer for outer in around if isinstance(outer, ast.JoinedStr)]
        found[strings[-1] if strings else node] = (
            _f_string(site.module, strings[-1], replaced) if strings else new
        )
    return found


def _f_string(module: SourceModule, string: ast.JoinedStr, replaced: Mapping[ast.AST, str]) -> str:
    swaps: dict[int, ast.AST] = {}
    for node in ast.walk(string):
        if node in replaced:
            name, is_text = ast.Name(replaced[node]), type(module.parent[node]) is ast.JoinedStr
            swaps[id(node)] = ast.FormattedValue(name, -1) if is_text else name
    text = unparse(copy.deepcopy(string, swaps))
    doubled = '"' in module.spans.text(string)[:3] and text.count("'") == 2 and '"' not in text
    return text.replace("'", '"') if doubled else text


def literal_text(module: SourceModule, node: ast.AST) -> str:
    """As the author spelled it, where that fits an argument."""
    in_string = any(isinstance(outer, ast.JoinedStr) for outer in module.ancestors(node))
    if not in_string and vars(node)["lineno"] == vars(node)["end_lineno"]:
        return module.spans.text(node)
    text = unparse(node)
    doubled = module.code.count('"') > module.code.count("'") and '"' not in text
    return text.replace("'", '"') if doubled and text.count("'") == 2 else text


def listed(opening: str, items: Sequence[str], closing: str, indent: str, step: str) -> str:
    """A call or a header, on several lines if one is too short."""
    joined = ", ".join(items)
    if len(indent + opening + joined + closing) <= _WIDTH or not items:
        return f"{indent}{opening}{joined}{closing}\n"
    rows = [joined] if len(indent + step + joined) <= _WIDTH else [f"{each}," for each in items]
    inner = "".join(f"{indent}{step}{row}\n" for row in rows)
    return f"{indent}{opening}\n{inner}{indent}{closing}\n"


def usual_step(site: Site) -> str:
    """One level of indentation, as the file has it near this copy."""
    rows = site.module.rows
    for node in (*site.around, *site.nodes):
        if isinstance(node, ast.stmt) and (body := getattr(node, "body", None)):
            outer, inner = (indent_of(rows[each.lineno - 1]) for each in (node, body[0]))
            if inner.startswith(outer) and inner != outer:
                return inner.removeprefix(outer)
    return "    "
