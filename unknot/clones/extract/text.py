"""Moving a copy's own text: its comments and layout go with it."""

import ast
import copy
import io
import re
import tokenize
from collections.abc import Iterator, Mapping, Sequence

from unknot.clones.extract.sites import Module, Site
from unknot.core.unparsing import unparse
from unknot.program.pieces import ended, indent_of, is_prose

_WIDTH = 88
_DIRECTIVE = re.compile(r"#\s*(noqa|type:|pragma|pylint:|fmt:|nosec)")


def body_of(site: Site, replaced: Mapping[ast.AST, str], indent: str) -> str:
    """The copy at another indentation, with these nodes' text replaced."""
    rows = [row.encode() for row in site.module.rows[site.fragment.start - 1 : site.fragment.end]]
    edits = [(vars(node), new) for node, new in _outermost(site, replaced).items()]
    for at, new in sorted(edits, key=lambda e: (e[0]["lineno"], e[0]["col_offset"]), reverse=True):
        top, bottom = (at[key] - site.fragment.start for key in ("lineno", "end_lineno"))
        left, right = rows[top][: at["col_offset"]], rows[bottom][at["end_col_offset"] :]
        spaced = " " * left[-1:].isalnum() + new + " " * right[:1].isalnum()
        rows[top : bottom + 1] = [left + spaced.encode() + right]
    text = ended(b"".join(rows).decode())
    quoted = {row for token in _tokens(text) for row in range(token.start[0], token.end[0])}
    return "".join(
        row if number in quoted or not row.strip() else _shifted(row, site.indent, indent)
        for number, row in enumerate(io.StringIO(text, newline="").readlines())
    )


def _shifted(row: str, old: str, new: str) -> str:
    return new + (row.removeprefix(old) if row.startswith(old) else row.lstrip(" \t"))


def _outermost(site: Site, replaced: Mapping[ast.AST, str]) -> dict[ast.AST, str]:
    """Before Python 3.12, the parts of an f-string have no true position. It is written anew."""
    found = {}
    for node, new in replaced.items():
        around = list(site.module.around(node))
        if any(outer in replaced for outer in around):
            continue
        strings = [outer for outer in around if isinstance(outer, ast.JoinedStr)]
        found[strings[-1] if strings else node] = (
            _f_string(site.module, strings[-1], replaced) if strings else new
        )
    return found


def _f_string(module: Module, string: ast.JoinedStr, replaced: Mapping[ast.AST, str]) -> str:
    swaps: dict[int, ast.AST] = {}
    for node in ast.walk(string):
        if node in replaced:
            name, is_text = ast.Name(replaced[node]), type(module.parents[node]) is ast.JoinedStr
            swaps[id(node)] = ast.FormattedValue(name, -1) if is_text else name
    text = unparse(copy.deepcopy(string, swaps))
    doubled = '"' in source_of(module, string)[:3] and text.count("'") == 2 and '"' not in text
    return text.replace("'", '"') if doubled else text


def source_of(module: Module, node: ast.AST) -> str:
    """The part of it that is on its first line."""
    at: dict[str, int] = vars(node)
    end = at["end_col_offset"] if at["lineno"] == at["end_lineno"] else None
    return module.rows[at["lineno"] - 1].encode()[at["col_offset"] : end].decode(errors="ignore")


def literal_text(module: Module, node: ast.AST) -> str:
    """As the author spelled it, where that fits an argument."""
    in_string = any(isinstance(outer, ast.JoinedStr) for outer in module.around(node))
    if not in_string and vars(node)["lineno"] == vars(node)["end_lineno"]:
        return source_of(module, node)
    text = unparse(node)
    doubled = module.code.count('"') > module.code.count("'") and '"' not in text
    return text.replace("'", '"') if doubled and text.count("'") == 2 else text


def remarks(site: Site, moved: str) -> list[str]:
    """Its comments and loose strings that are not in `moved`. They stay above the call."""
    own = "".join(site.module.rows[site.fragment.start - 1 : site.fragment.end])
    kept = set(_comments(moved))
    comments = [each for each in _comments(own) if each not in kept and not _DIRECTIVE.match(each)]
    strings = (vars(node)["value"].value for node in site.nodes if is_prose(node))
    rows = (row.strip() for string in strings for row in string.splitlines())
    return comments + [f"# {row}" for row in rows if row not in moved and row.isprintable()]


def _comments(text: str) -> list[str]:
    return [token.string for token in _tokens(text) if token.type == tokenize.COMMENT]


def _tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    return tokenize.generate_tokens(io.StringIO(ended(text)).readline)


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
