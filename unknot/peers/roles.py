"""Which of a student's variables does the job that one of a classmate's does."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator

from unknot.program.nodes import FUNCTIONS, called, field_items, last_name
from unknot.program.pieces import ProgramText
from unknot.program.scopes import Names, Variable, parameters

Role = Counter[tuple[object, ...]]
"""The ways in which a variable is set and used."""

_MIN_SIMILARITY = 0.24
_MIN_ELSEWHERE = 0.5  # a name from another function usually describes that function's work
_SAME_NAME, _SAME_PLACE, _SAME_PARAMETER = 0.25, 0.05, 10
_NAMES_BY_CALL = {
    "sum": "total",
    "len": "length",
    "max": "largest",
    "min": "smallest",
    "count": "count",
    "sorted": "ordered",
    "split": "parts",
    "Counter": "counts",
    "index": "position",
    "find": "position",
    "join": "text",
    "abs": "size",
    "set": "distinct",
}


class Roles:
    """Of the variables and functions that a program itself names. Imports and members are fixed."""

    def __init__(self, program: ProgramText) -> None:
        self.names = Names(program.tree)
        self._parents = {
            child: (node, field)
            for node in ast.walk(program.tree)
            for field, child in field_items(node)
            if isinstance(child, ast.AST)
        }
        self.roles: dict[Variable, Role] = defaultdict(Counter)
        for piece in program.pieces:
            nodes = [piece.node, *piece.nodes()] if piece.keyword == "def" else list(piece.nodes())
            words = sorted({self._label(node) for node in nodes})
            mentions = [node for node in nodes if self._is_free(node)]
            for place, node in enumerate(mentions):
                self.roles[self.names.variable_at[node]].update(self._uses(node, place, words))

    def signature(self, variable: Variable) -> tuple[object, ...] | None:
        """A parameter's function and position."""
        scope, name = variable
        if scope is None or not isinstance(scope.node, FUNCTIONS):
            return None
        listed = [parameter.arg for parameter in parameters(scope.node)]
        return (scope.path, listed.index(name)) if name in listed else None

    def is_function(self, variable: Variable) -> bool:
        return any(isinstance(each.node, FUNCTIONS) for each in self.names.variables[variable])

    def name_for(self, variable: Variable) -> str | None:
        """A name from what the variable is first given."""
        node = self.names.variables[variable][0].node
        match self._parents[node]:
            case (ast.For(iter=items) | ast.comprehension(iter=items), "target"):
                plural = last_name(items)
                is_plural = len(plural) > 3 and plural.endswith("s") and plural[-2] not in "sui"
                return plural[:-1] if is_plural and not plural.endswith("ies") else None
            case (ast.Assign(value=value), "targets"):
                return _NAMES_BY_CALL.get(called(value))
        return None

    def _is_free(self, node: ast.AST) -> bool:
        scope, name = variable = self.names.variable_at.get(node, (None, ""))
        if scope is None or name == "_" or isinstance(scope.node, ast.ClassDef):
            return False
        plain = (ast.Name, ast.arg, ast.FunctionDef)
        return all(isinstance(each.node, plain) for each in self.names.variables[variable])

    def _uses(self, node: ast.AST, place: int, words: list[str]) -> Iterator[tuple[object, ...]]:
        parent, field = self._parents[node]
        above = self._parents.get(parent, (parent, ""))[0]
        yield self._label(parent), field
        yield self._label(above), self._label(parent), field
        yield place, *words
        if not isinstance(getattr(node, "ctx", None), ast.Load):
            yield from ((place, word) for word in words if word not in ("Name", "Load", "Store"))

    def _label(self, node: ast.AST) -> str:
        match node:
            case ast.Call(func=ast.Attribute(attr=name)) | ast.Attribute(attr=name):
                return name
            case ast.Call(func=ast.Name(id=name) as called) if not self._is_free(called):
                return name
        return type(node).__name__


def counterparts(student: Roles, classmate: Roles) -> list[tuple[Variable, str]]:
    """The student's names for the classmate's variables. The likeliest come first."""
    scored = [
        (_similarity(student, ours, classmate, theirs), theirs, ours[1])
        for theirs in classmate.roles
        for ours in student.roles
    ]
    scored.sort(key=lambda match: -match[0])
    return [(theirs, name) for similarity, theirs, name in scored if similarity >= _MIN_SIMILARITY]


def _similarity(student: Roles, ours: Variable, classmate: Roles, theirs: Variable) -> float:
    assert ours[0] and theirs[0]
    if student.is_function(ours) != classmate.is_function(theirs):
        return 0
    if student.is_function(ours) and ours[1] == theirs[1]:
        return _SAME_PARAMETER  # the tests may call it
    if (position := student.signature(ours)) and position == classmate.signature(theirs):
        return _SAME_PARAMETER
    one, other = student.roles[ours], classmate.roles[theirs]
    score = (one & other).total() / (one | other).total()
    score += _SAME_NAME if ours[1] == theirs[1] else 0
    if ours[0].path == theirs[0].path:
        return score + _SAME_PLACE
    return score if score >= _MIN_ELSEWHERE else 0
