"""A long program as short excerpts, each of which runs as the whole does.

An excerpt shows some statements, or some methods of a long class. The others are moved into the
prelude, and a call stands in their place. The rules and the gate then read only the excerpt.
"""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from unknot.core.source import lines, parse, parse_fragment
from unknot.core.unparsing import unparse
from unknot.course.assignment import Assignment, Case, Kind
from unknot.program.nodes import DEFINITIONS, FUNCTIONS, IMPORTS, is_prose, nodes_of, preamble
from unknot.program.pieces import ended, indent_of
from unknot.program.scopes import Names
from unknot.program.spans import line_range

_STATEMENTS = 45  # in one excerpt, unless one function has more
_LONG = 2 * _STATEMENTS
_NEEDS_ITS_CLASS = re.compile(r"\bsuper\b|\b__class__\b|\b__\w*[^\W_]\b|\bdef __\w+__")


@dataclass(frozen=True)
class Excerpt:
    rows: range
    """Of the program, from 0: those that may change."""
    opening: str
    """The program's docstring and first imports. More imports may follow them."""
    head: str
    own: str
    tail: str
    assignment: Assignment

    @property
    def code(self) -> str:
        return self.opening + self.head + self.own + self.tail

    def split(self, code: str) -> tuple[list[str], str] | None:
        """A version's new imports and its own rows. None if it changes anything else."""
        opening, head, rest = code.partition(self.head)
        if not (head and opening.startswith(self.opening) and rest.endswith(self.tail)):
            return None
        added = [line for line in lines(opening.removeprefix(self.opening)) if line.strip()]
        return added, rest.removesuffix(self.tail)


def with_versions(code: str, versions: Sequence[tuple[Excerpt, str]]) -> str:
    """The program with a version of each of these excerpts, which are in its order."""
    rows, imports = lines(ended(code)), list[str]()
    for excerpt, version in reversed(versions):
        added, own = excerpt.split(version) or ([], excerpt.own)
        rows[excerpt.rows.start : excerpt.rows.stop], imports = [own], added + imports
    at = len(lines(versions[0][0].opening)) if versions else 0
    whole = "".join([*rows[:at], *dict.fromkeys(imports), *rows[at:]])
    return whole if code.endswith("\n") else whole.removesuffix("\n")


def excerpts(code: str, assignment: Assignment) -> list[Excerpt]:
    """None for a short program, nor for statements that no test can reach."""
    tree = parse(code)
    if _size(tree.body) <= _LONG:
        return []
    cutter = _Cutter(ended(code), tree, assignment)
    found = [each for shown in cutter.groups() if (each := cutter.excerpt(shown))]
    return found if any(len(each.rows) < len(lines(code)) // 2 for each in found) else []


def _size(body: Sequence[ast.stmt]) -> int:
    return sum(not is_prose(node) for node in nodes_of([*body], ast.stmt))


def _in_groups(body: Sequence[ast.stmt]) -> Iterator[list[ast.stmt]]:
    group, size = list[ast.stmt](), 0
    for node in body:
        if group and size + _size([node]) > _STATEMENTS and node.lineno > line_range(group[-1])[1]:
            yield group
            group, size = [], 0
        group.append(node)
        size += _size([node])
    yield group


class _Cutter:
    def __init__(self, code: str, tree: ast.Module, assignment: Assignment) -> None:
        self._rows, self._assignment = lines(code), assignment
        opening = preamble(tree)
        self._body = tree.body[len(opening) :]
        self._futures = [each for each in opening if getattr(each, "module", "") == "__future__"]
        comments = len(lines(re.match(r"(#!.*\n)?(#.*coding[:=].*\n)?", code)[0]))  # type: ignore[index]
        self._start = line_range(opening[-1])[1] if opening else comments
        self._spans = self._spans_of(self._body, self._start)
        classes = (n for n in self._body if isinstance(n, ast.ClassDef) and self._is_long_class(n))
        self._classes = {member: node for node in classes for member in node.body}
        for node in set(self._classes.values()):
            self._spans |= self._spans_of(node.body, line_range(node.body[0])[0] - 1)
        self._words = {node: set(re.findall(r"\w+", self._text([node]))) for node in self._body}

    def groups(self) -> Iterator[list[ast.stmt]]:
        for is_long, run in groupby(self._body, self._is_long_class):
            for body in [vars(node)["body"] for node in run] if is_long else [[*run]]:
                yield from _in_groups(body)

    def excerpt(self, shown: list[ast.stmt]) -> Excerpt | None:
        owner = self._classes.get(shown[0])
        tops = [owner] if owner else shown
        tests = [test for test in self._assignment.tests if self._reached([test]) & {*tops}]
        if not tests:
            return None
        needed, hidden = self._reached(tests, tops), list[str]()
        first, last = self._body.index(tops[0]), self._body.index(tops[-1]) + 1
        head, tail = (
            self._calls([node for node in body if node in needed], hidden)
            for body in (self._body[:first], self._body[last:])
        )
        if owner:
            first, last = owner.body.index(shown[0]), owner.body.index(shown[-1]) + 1
            header = self._rows[self._spans[owner].start : self._spans[owner.body[0]].start]
            head += "".join(header) + self._members(owner.body[:first], hidden)
            tail = self._members(owner.body[last:], hidden) + tail
        prelude = "\n".join([*map(unparse, self._futures), self._assignment.prelude, *hidden])
        task = replace(self._assignment, tests=tuple(tests), prelude=prelude)
        rows = range(self._spans[shown[0]].start, self._spans[shown[-1]].stop)
        opening = "".join(self._rows[: self._start])
        return Excerpt(rows, opening, head, self._text(shown), tail, task)

    def _reached(self, tests: Sequence[Case], given: Sequence[ast.stmt] = ()) -> set[ast.stmt]:
        """What these tests or this code may run. Only a call names all that it uses."""
        if any(test.kind is not Kind.CALL and (test.path or test.files) for test in tests):
            return set(self._body)
        named = (
            node for node in self._body if isinstance(node, DEFINITIONS) and not node.decorator_list
        )
        left = {node: node.name for node in named if node not in given}
        found = [node for node in self._body if node not in left]
        texts = (self._assignment.prelude, *(test.given for test in tests))
        words = set(re.findall(r"\w+", " ".join(texts))).union(*map(self._words.__getitem__, found))
        while more := [node for node, name in left.items() if name in words]:
            for node in more:
                words |= self._words[node]
                del left[node]
        return set(self._body) - left.keys()

    def _calls(self, body: list[ast.stmt], hidden: list[str]) -> str:
        """What stands for these statements. Adds the functions that run them to `hidden`."""
        text = ""
        for is_import, run in groupby(body, lambda node: isinstance(node, IMPORTS)):
            if is_import:
                text += "".join(f"{unparse(node)}\n" for node in run)
                continue
            nodes = [_unannotated(node) for node in run]
            bound = sorted(Names(ast.Module(nodes, [])).module.bound)
            text += _hide([*([ast.Global(bound)] if bound else []), *nodes], hidden) + "\n"
        return _hide([ast.Pass()], hidden) + "\n" + text

    def _members(self, body: list[ast.stmt], hidden: list[str]) -> str:
        text = ""
        for node in body:
            is_plain = isinstance(node, FUNCTIONS) and not node.decorator_list
            if not is_plain or _NEEDS_ITS_CLASS.search(self._text([node])):
                text += self._text([node])
                continue
            method = copy.copy(node)
            vars(method)["name"] = "__method__"  # its own name may also be a global's
            call = _hide([method, ast.Return(ast.Name("__method__", ast.Load()))], hidden)
            text += f"{indent_of(self._rows[node.lineno - 1])}{vars(node)['name']} = {call}\n"
        return text

    def _is_long_class(self, node: ast.stmt) -> bool:
        return isinstance(node, ast.ClassDef) and _size([node]) > _STATEMENTS

    def _spans_of(self, body: Sequence[ast.stmt], start: int) -> dict[ast.stmt, range]:
        """Each statement's rows, with the comments above it."""
        spans = {}
        for node in body:
            spans[node] = range(start, start := line_range(node)[1])
        return spans

    def _text(self, nodes: Sequence[ast.stmt]) -> str:
        return "".join(self._rows[self._spans[nodes[0]].start : self._spans[nodes[-1]].stop])


def _hide(body: list[ast.stmt], hidden: list[str]) -> str:
    """The call that runs `body`."""
    call = f"__elsewhere_{len(hidden)}__()"
    [function] = parse_fragment(f"def {call}: pass").body
    function.body = body
    hidden.append(unparse(function))
    return call


def _unannotated(node: ast.stmt) -> ast.stmt:
    """A function cannot annotate a global."""
    if not isinstance(node, ast.AnnAssign):
        return node
    return ast.copy_location(
        ast.Assign([node.target], node.value) if node.value else ast.Pass(), node
    )
