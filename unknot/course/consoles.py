"""Tests from ok, otter-grader and nbgrader, each as one text of examples.

The first line names the rules by which it runs: `[ok]`, `[otter]` or `[nbgrader]`. Sections follow.

    [setup], [teardown]  examples whose output is not compared
    [cell ID]            the same, run in place of that cell of a notebook
    [case], [case ID]    the test's own examples; with an ID, run in place of that cell
"""

import ast
import doctest
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent

from unknot.core.errors import SourceError
from unknot.core.source import lines, parse
from unknot.program.spans import line_range

_TOOL = re.compile(r"\[(ok|otter|nbgrader)\]\n")
_SECTION = re.compile(r"^\[(setup|teardown|cell|case) ?(.*)\]\n(?=>>> )", re.M)
_REMARK = re.compile(r"#\s*(locked\s*$|.+?:)")
_TRACEBACK = re.compile(r"Traceback \((most recent call|innermost) last\):")
UNCHECKED, AS_OK = 1 << 28, 1 << 29
"""Among an example's options: any output will do; ok's rules compare it."""


@dataclass(frozen=True)
class Console:
    tool: str
    examples: tuple[doctest.Example, ...]
    cells: tuple[tuple[str, str], ...]
    """The code that takes the place of cells, by their ids."""
    at: str
    """The cell whose place the examples take. Later cells do not run."""


def console_text(tool: str, *sections: tuple[str, str]) -> str:
    """Each section has its heading and its examples."""
    bodies = ((heading, dedent(text).strip()) for heading, text in sections)
    prompted = ((heading, re.search(r"(?ms)^>>> .*", text)) for heading, text in bodies)
    return f"[{tool}]\n" + "".join(f"[{head}]\n{body[0]}\n" for head, body in prompted if body)


def as_examples(code: str) -> str:
    """Each statement after a prompt. Raises `SourceError`."""
    rows, text, done = lines(code), "", 0
    for node in parse(code).body:
        first, last = line_range(node)
        for at, row in enumerate(rows[max(done, first - 1) : last]):
            text += ("... " if at else ">>> ") + row.removesuffix("\n") + "\n"
        done = last
    return text


@lru_cache(maxsize=512)
def read_console(text: str) -> Console | None:
    """None for a plain doctest. Raises `ValueError` for a text that is malformed."""
    if not (tool := _TOOL.match(text)):
        return None
    parts = _SECTION.split(text)[1:]
    examples, cells, at = list[doctest.Example](), list[tuple[str, str]](), ""
    for section, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        is_checked = section == "case" and tool[1] != "nbgrader"
        if is_checked and tool[1] == "otter":
            found = doctest.DocTestParser().get_examples(body, "its text")
        else:
            found = [*_ok_examples(body, AS_OK if is_checked else UNCHECKED)]
        if section == "cell":
            cells.append((name, "".join(example.source for example in found)))
        else:
            examples += found
            at = at or name
    return Console(tool[1], tuple(examples), tuple(cells), at)


def _ok_examples(text: str, option: int) -> Iterator[doctest.Example]:
    for block in re.split(r"(?m)^(?=>>>(?: |$))", text)[1:]:
        rows = block.rstrip("\n").split("\n")
        size = next((n for n, row in enumerate(rows[1:], 1) if row[:4].strip() != "..."), len(rows))
        source = "".join(f"{row[4:]}\n" for row in rows[:size])
        want = [row for row in rows[size:] if row and not _REMARK.match(row)]
        raises = None
        if want and _TRACEBACK.fullmatch(want[0]):
            said = re.search(r"(?ms)^\w.*", "\n".join(want[1:]))
            raises = f"{said[0] if said else ''}\n"
        with suppress(SourceError):
            if not parse(source, grammar_only=True).body:  # a comment
                continue
        yield doctest.Example(source, "\n".join(want), raises, options={option: True})


def holds_for_ok(example: doctest.Example, shown: str, raised: str) -> bool:
    """ok also takes the bare name of an exception, and passes over lines for debugging."""
    if raised:
        kind, _, detail = raised.partition(":")
        kind = kind.strip().rpartition(".")[2]
        said = f"{kind}: {detail.strip()}".strip()
        return (example.exc_msg or "").strip() == said or example.want.strip() == kind
    rows = [row for row in shown.splitlines() if not row.lower().startswith("debug:")]
    return rows == example.want.splitlines()


def literal_named(code: str, name: str) -> object:
    """The literal that the code assigns to `name`, or None. Nothing is run."""
    with suppress(SourceError, ValueError, TypeError):
        for node in parse(code).body:
            match node:
                case ast.Assign([ast.Name(target)], value) if target == name:
                    return ast.literal_eval(value)
    return None
