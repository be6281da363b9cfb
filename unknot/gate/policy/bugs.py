"""Likely bugs in a student's program. They are pointed out, and no suggestion may touch them."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from unknot.change.contrast import identity
from unknot.change.sentences import Sentence, brief
from unknot.core.files import read_toml
from unknot.core.unparsing import unparse
from unknot.gate.policy.bugs_in_statements import faulty_statements
from unknot.gate.policy.bugs_in_tests import faulty_tests
from unknot.gate.policy.ruff import ruff_findings
from unknot.program.model import ProgramModel
from unknot.program.pieces import Piece, read
from unknot.program.spans import Spans

_KINDS = read_toml(Path(__file__).with_suffix(".toml"))
_BY_RUFF = {code: name for name, kind in _KINDS.items() for code in kind.get("ruff", ())}


@dataclass(frozen=True)
class LikelyBug:
    name: str
    line: int
    """In the student's program."""
    message: str
    sentences: tuple[Sentence, ...] = ()


@lru_cache(maxsize=32)
def likely_bugs(code: str) -> tuple[LikelyBug, ...]:
    """At most one a line. Raises `SourceError`."""
    found: dict[int, LikelyBug] = {}
    for name, line, quotes in (*_by_ruff(code), *_by_pattern(code)):
        values = {key: brief(text) for key, text in quotes.items()}
        sentence = Sentence(f"bug.{name}", _KINDS[name]["text"], values)
        found.setdefault(line, LikelyBug(name, line, sentence.text, (sentence,)))
    return tuple(found[line] for line in sorted(found))


def tidied_away(original: str, candidate: str) -> Iterator[LikelyBug]:
    """Those whose statement is no longer as the student wrote it."""
    if bugs := likely_bugs(original):
        old = read(original).pieces
        lost = Counter(map(identity, old)) - Counter(map(identity, read(candidate).pieces))
        for bug in bugs:
            if any(identity(piece) in lost for piece in _at_fault(old, bug)):
                yield bug


def _at_fault(pieces: tuple[Piece, ...], bug: LikelyBug) -> Iterator[Piece]:
    """The statement on its line. A faulty test decides what its branches do, so they count too."""
    for piece in (each for each in pieces if bug.line - 1 in each.rows):
        yield piece
        if isinstance(piece.node, ast.If) or bug.name == "one-round-loop":
            inside = set(ast.walk(piece.node))
            yield from (each for each in pieces if each.node in inside and each.keyword != "else")


def _by_pattern(code: str) -> Iterator[tuple[str, int, dict[str, str]]]:
    program = ProgramModel(code)
    for name, node, quotes in (*faulty_tests(program), *faulty_statements(program)):
        yield name, node.lineno, {key: _quoted(program, each) for key, each in quotes.items()}


def _quoted(program: ProgramModel, code: ast.AST | str) -> str:
    """As the student wrote it. Of a statement, only the first line."""
    if isinstance(code, str):
        return code
    if isinstance(program.around(code, ast.JoinedStr), ast.JoinedStr):
        return unparse(code)
    text = program.spans.text(code)
    return text.partition("\n")[0].removesuffix(":") if isinstance(code, ast.stmt) else text


def _by_ruff(code: str) -> Iterator[tuple[str, int, dict[str, str]]]:
    spans = Spans(code)
    for found in ruff_findings(code, _BY_RUFF):
        if name := _BY_RUFF.get(found["code"]):
            ends = found["location"], found["end_location"]
            start, end = (spans.offset(each["row"], each["column"] - 1) for each in ends)
            yield name, ends[0]["row"], {"code": code[start:end]}
