"""Doctests: a text of examples, or the examples in a module's docstrings."""

import ast
import doctest
import re
from collections.abc import Iterator
from functools import lru_cache

from unknot.core.errors import SourceError
from unknot.core.source import compiles, parse
from unknot.course.consoles import AS_OK, UNCHECKED, holds_for_ok, read_console


@lru_cache(maxsize=256)
def examples(text: str) -> tuple[doctest.Example, ...]:
    """Those that are not skipped. Raises `ValueError` for a text that is malformed."""
    console = read_console(text)
    found = console.examples if console else doctest.DocTestParser().get_examples(text, "its text")
    return tuple(example for example in found if not example.options.get(doctest.SKIP))


@lru_cache(maxsize=256)
def code_of(text: str) -> str:
    cells = dict(console.cells) if (console := read_console(text)) else {}
    return "".join(filter(_compiles, [*cells.values(), *(one.source for one in examples(text))]))


def examples_only(text: str) -> str:
    """Without the prose around them, which in a solution may say how it works."""
    blocks = (
        re.search(r"^[ \t]*>>>.*", block, re.M | re.S) for block in re.split(r"\n\s*\n", text)
    )
    return "\n\n".join(block[0].rstrip() for block in blocks if block) + "\n"


def in_docstrings(code: str) -> Iterator[tuple[str, str]]:
    """Each docstring that has examples, with the name of what it describes."""
    try:
        yield from _docstrings(parse(code), ())
    except SourceError:  # starter code with gaps
        return


def _docstrings(
    node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef, scope: tuple[str, ...]
) -> Iterator[tuple[str, str]]:
    if ">>>" in (text := ast.get_docstring(node, clean=False) or ""):
        yield ".".join(scope) or "module", text
    for inner in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
        if isinstance(inner, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _docstrings(inner, (*scope, inner.name))


def _compiles(source: str) -> bool:
    """An example may show a `SyntaxError`."""
    return compiles(source) and "__future__" not in source


def holds(example: doctest.Example, shown: str, raised: str) -> bool:
    """`raised` is the last line of a traceback, if there was one."""
    if UNCHECKED in example.options:
        return not raised
    if AS_OK in example.options:
        return holds_for_ok(example, shown, raised)
    flags = sum(flag for flag, chosen in example.options.items() if chosen)
    same = doctest.OutputChecker().check_output
    if not raised:
        return same(example.want, shown and shown.removesuffix("\n") + "\n", flags)
    if example.exc_msg is None:
        return False
    kinds = (
        text.partition(":")[0].strip().rpartition(".")[2] for text in (example.exc_msg, raised)
    )
    loosely = bool(flags & doctest.IGNORE_EXCEPTION_DETAIL) and len(set(kinds)) == 1
    return loosely or same(example.exc_msg, raised, flags)
