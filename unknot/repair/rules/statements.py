"""Changes to whole statements: dropping, moving, rewording and adding one."""

import re
from collections.abc import Iterator

from unknot.course.assignment import Kind
from unknot.program.pieces import CLAUSES
from unknot.repair.rules.program import BuggyProgram, Mutant
from unknot.repair.text.outline import Line

_REWORDINGS = [
    (cost, re.compile(pattern, re.DOTALL), new)
    for cost, pattern, new in (
        (1.2, r"print\s*\((.+)\)", r"return \1"),
        (1.5, r"return\b\s*(.+)", r"print(\1)"),
        (1.5, r"(?!print\b|return\b)([\w.]+\s*[(\[].*[)\]])", r"return \1"),
        (2.0, r"(?!print\b|return\b)([\w.]+\s*[(\[].*[)\]]|\w+)", r"print(\1)"),
        (1.5, r"((\w+)\s*[.\[+-].*)(?<![=:])", r"\2 = \1"),
        (1.5, r"(\w+\((\w+)\b.*\))", r"\2 = \1"),
        (1.0, r"\w+\s*=\s*(\w+\.\w+\(.*\))", r"\1"),
        (1.2, r"return\b\s*((\w+)\.\w+\(.*\))", r"\1\nreturn \2"),
        (1.0, r"([\w\[\].]+\s*)==(.*)", r"\1=\2"),
        (1.5, r"([\w\[\].]+\s*)=(?!=)\+?(.*)", r"\1+=\2"),
        (1.5, r"([\w\[\].]+\s*)[-+*]=(.*)", r"\1=\2"),
        (1.5, r"([\w\[\].]+\s*)[-*]=(.*)", r"\1+=\2"),
        (1.5, r"([\w\[\].]+\s*)\+=(.*)", r"\1-=\2"),
        (1.5, r"([\w\[\].]+\s*)/=(.*)", r"\1//=\2"),
        (1.5, r"(\w+)\s*\+=\s*(.*)", r"\1.append(\2)"),
        (2.0, r"(\w+)\s*=\s*(\w+)", r"\2 = \1"),
        (1.5, r"(if\b.*)", r"el\1"),
        (1.5, r"el(if\b.*)", r"\1"),
        (1.8, r"elif\b.*:", "else:"),
        (2.0, r"if(\b.*)", r"while\1"),
        (2.0, r"while(\b.*)", r"if\1"),
        (1.5, r"break|pass|return\b.*", "continue"),
        (1.5, r"continue|pass|return\b.*", "break"),
    )
]
_EVERYDAY = ("0", "1", "-1", "[]", "()", "''", "True", "False", "None")
_STARTING_VALUES = ("0", "[]", "1", '""', "{}")


def mutants(program: BuggyProgram) -> Iterator[Mutant]:
    for at, line in enumerate(program.outline.lines):
        if not line.is_prose:
            for rule in (_reworded, _dropped, _moved, _returns, _started):
                yield from (Mutant(cost, line.row, code) for cost, code in rule(program, at))


Versions = Iterator[tuple[float, str]]


def _reworded(program: BuggyProgram, at: int) -> Versions:
    line = program.outline.lines[at]
    for cost, pattern, new in _REWORDINGS:
        if found := pattern.fullmatch(line.text):
            first, *rest = found.expand(new).split("\n") if "\\n" in new else [found.expand(new)]
            lines = [line.with_text(first), *(Line(text, line.depth) for text in rest)]
            yield cost, program.outline.spliced(at, at + 1, lines)


def _dropped(program: BuggyProgram, at: int) -> Versions:
    """The statement with its block, or only its header."""
    outline, end = program.outline, program.outline.end(at)
    block = outline.lines[at:end]
    if block[0].words[0] == "def":
        return
    gone = [line.with_text("") for line in block]
    yield 1.2 + 0.2 * len(block), outline.spliced(at, end, gone)
    if len(block) > 1:
        yield 1.8, outline.spliced(at, end, [gone[0], *(n.at(n.depth - 1) for n in block[1:])])
    elif at and outline.lines[at - 1].is_header:
        yield 2.2, outline.spliced(at, end, [block[0].with_text("pass")])


def _moved(program: BuggyProgram, at: int) -> Versions:
    outline, line = program.outline, program.outline.lines[at]
    end = outline.end(at) if line.words[0] in CLAUSES else outline.statement_end(at)
    block = outline.lines[at:end]
    before = outline.lines[at - 1].depth if at else 0
    after = outline.lines[end].depth if end < len(outline.lines) else 0
    for depth in range(min(after, line.depth), max(before, line.depth) + 1):
        if depth != line.depth:
            moved = (each.at(each.depth + depth - line.depth) for each in block)
            yield 1.1, outline.spliced(at, end, moved)
    if end < len(outline.lines) and after == line.depth:
        stop = outline.statement_end(end)
        yield 2.2, outline.spliced(at, stop, [*outline.lines[end:stop], *block])
    if (parent := outline.parents[at]) >= 0 and len(block) == 1:
        out, stop = line.at(line.depth - 1), outline.statement_end(parent)
        yield 2.2, outline.spliced(parent, end, [out, *outline.lines[parent:at]])
        yield 2.2, outline.spliced(at, stop, [*outline.lines[end:stop], out])
        if outline.lines[parent].words[0] == "else" and line.depth > 1:
            gone = outline.lines[parent].with_text("")
            yield 1.5, outline.spliced(parent, end, [gone, line.at(line.depth - 2)])


def _returns(program: BuggyProgram, at: int) -> Versions:
    """A result at the end of a function, and one at its start for an empty argument."""
    outline, line = program.outline, program.outline.lines[at]
    if line.words[0] != "def":
        return
    end, names = outline.end(at), program.variables_at(line.row)
    parameters = [name for name in names if name in line.words]
    answers = {test.expected.strip() for test in program.shown if test.kind is Kind.CALL}
    usual = [value for value in _EVERYDAY if value in answers]
    body = at + 2 if at + 1 < end and outline.lines[at + 1].is_prose else at + 1
    for value in (*names, *usual, *(f"len({name})" for name in parameters)):
        yield 1.5, outline.spliced(end, end, [Line(f"return {value}", line.depth + 1)])
    for name in parameters:
        for value in (name, *usual):
            guard = [
                Line(f"if not {name}:", line.depth + 1),
                Line(f"return {value}", line.depth + 2),
            ]
            yield 1.8, outline.spliced(body, body, guard)


def _started(program: BuggyProgram, at: int) -> Versions:
    """A first value for a variable that a loop builds on, or a step for a counter that stands."""
    outline, line = program.outline, program.outline.lines[at]
    if line.words[0] not in ("for", "while"):
        return
    end = outline.end(at)
    earlier = {word for each in outline.lines[:at] for word in each.words}
    inside = dict.fromkeys(each.words[0] for each in outline.lines[at + 1 : end])
    for name in (n for n in inside if n.isidentifier() and n not in earlier):
        if name in program.variables_at(line.row) or name not in program.known:
            for value in _STARTING_VALUES:
                yield 2, outline.spliced(at, at, [Line(f"{name} = {value}", line.depth)])
    if line.words[0] == "while":
        for name in (n for n in program.variables_at(line.row) if n in line.words):
            for step in ("+= 1", "-= 1"):
                yield 2, outline.spliced(end, end, [Line(f"{name} {step}", line.depth + 1)])
