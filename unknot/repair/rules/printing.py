"""What is printed: its wording, taken from the visible tests, and lines that are missing."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from rapidfuzz.distance import Levenshtein

from unknot.course.assignment import Kind
from unknot.program.nodes import is_prose, string_value, strings, walk
from unknot.repair.rules.program import BuggyProgram, Mutant
from unknot.repair.text.outline import Line

Template = tuple[str, ...]
"""The fixed text of an output line, before, between and after its values."""

_PIECE = re.compile(r"-?\d+(?:\.\d+)?|\w+|.")
_MOST_TEMPLATES, _MOST_LINES = 4, 20


def mutants(program: BuggyProgram) -> Iterator[Mutant]:
    forms = templates([(t.given, t.expected) for t in program.shown if t.kind is Kind.INPUT])
    prints = [
        node
        for node, _ in program.expressions
        if isinstance(node, ast.Call) and program.text(node.func) == "print"
    ]
    yield from _reworded(program, forms)
    for node in prints:
        yield program.put(0.9, node, _respelt(program.text(node), forms))
        values = [program.text(value) for each in node.args for value in _values(each)]
        for form in forms:
            if len(form) == len(values) + 1:
                yield program.put(0.8, node, _print(program, form, values))
    if forms:
        yield from _added(program, forms)


def templates(tests: Sequence[tuple[str, str]]) -> list[Template]:
    """The forms that lines of several tests share. Numbers and words of the input are values."""
    found: Counter[Template] = Counter()
    for given, expected in tests:
        own = {piece for piece in _PIECE.findall(given) if piece[0].isalnum()}
        lines = expected.rstrip().split("\n")[:_MOST_LINES]
        found.update(dict.fromkeys((_template(line, own) for line in lines), 1))
    least = min(2, len(tests))
    return [form for form, count in found.most_common(_MOST_TEMPLATES) if count >= least]


def _template(line: str, own: set[str]) -> Template:
    parts = [""]
    for piece in _PIECE.findall(line.rstrip()):
        if piece in own or piece.lstrip("-")[:1].isdigit():
            parts.append("")
        else:
            parts[-1] += piece
    return tuple(parts)


def _values(node: ast.expr) -> Iterator[ast.expr]:
    """The parts of an argument of `print` that are not fixed text."""
    match node:
        case ast.Constant(str()):
            return
        case ast.BinOp(left, ast.Add(), right) if strings(walk(node)):
            yield from (*_values(left), *_values(right))
        case ast.Call(ast.Name("str"), [value]):
            yield value
        case _:
            yield node


def _print(program: BuggyProgram, form: Template, values: Sequence[str]) -> str:
    """With commas alone where the spaces fall as `print` sets them."""
    last, mark = len(form) - 1, max("\"'", key=program.code.count)
    is_spaced = all(
        (not text and at in (0, last))
        or ((at == 0 or text[:1] == " ") and (at == last or text[-1:] == " "))
        for at, text in enumerate(form)
    )
    parts = []
    for at, text in enumerate(form):
        if is_spaced:
            text = text[1 if at else 0 : -1 if at < last else None]
        if text:
            parts.append(_quoted(text, mark))
        parts += values[at : at + 1]
    if not is_spaced:
        parts.append(f"sep={mark * 2}")
    return f"print({', '.join(parts)})"


def _quoted(text: str, mark: str) -> str:
    return repr(text) if mark == "'" else json.dumps(text, ensure_ascii=False)


def _reworded(program: BuggyProgram, forms: Sequence[Template]) -> Iterator[Mutant]:
    """A string with other spacing, or as the tests spell it."""
    wanted = [text for form in forms for text in form if text.strip()]
    literals = [
        (node, text)
        for node, parent in program.expressions
        if (text := string_value(node)) is not None and not is_prose(parent)
    ]
    copies = Counter(program.text(node) for node, _ in literals)
    for node, text in literals:
        close = (
            w for w in wanted if Levenshtein.normalized_similarity(text.lower(), w.lower()) > 0.2
        )
        near = [version for each in close for version in (each, each.strip())]
        for new in dict.fromkeys([*near, text.strip(), text + " ", "" if text else " "]):
            literal = _quoted(new, (old := program.text(node))[-1])
            if new != text:
                yield program.put(1 if new in near else 1.8, node, literal)
            if new != text and copies[old] > 1:
                yield Mutant(1.5, node.lineno, program.code.replace(old, literal))


def _respelt(call: str, forms: Sequence[Template]) -> str:
    """The tests' labels, with their capitals and spaces, where they lead up to a field."""
    for label in (text for form in forms for text in form if re.fullmatch(r"\w[\w :=]*", text)):
        loosely = " *".join(map(re.escape, label.split())).replace(":", " *:?")
        call = re.sub(rf"{loosely} *(?=[{{%])", label, call, flags=re.IGNORECASE)
    return call


def _added(program: BuggyProgram, forms: Sequence[Template]) -> Iterator[Mutant]:
    """A last line of output that the program lacks, with one value."""
    outline, names = program.outline, program.variables_at(0)[-6:]
    sums = [f"{a} + {b}" for a, b in combinations(names, 2)]
    sums += [f"int({a}) + int({b})" for a, b in combinations(names, 2)]
    sums += [f"{a} {sign} {b}" for a, b in combinations(names, 2) for sign in "-*"]
    end = len(outline.lines)
    for form in forms:
        is_there = any(form) and all(text.strip() in program.code for text in form)
        choices = [[value] for value in (*names, *sums)] if len(form) == 2 else [[]]
        for values in choices if len(form) <= 2 and not is_there else ():
            cost = 1.5 + len("".join(values).split()) / 2
            yield Mutant(
                cost, 0, outline.spliced(end, end, [Line(_print(program, form, values), 0)])
            )
