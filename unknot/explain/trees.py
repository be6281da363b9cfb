"""Expressions and statements' heads as trees that are the same in every language."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from rapidfuzz.distance import Indel


class Form(StrEnum):
    NOTHING = auto()
    NAME = auto()
    SELF = auto()
    LITERAL = auto()
    MEMBER = auto()  # the label, of its one child
    CALL = auto()  # callee, arguments
    KEYWORD = auto()
    INDEX = auto()
    OPERATOR = auto()
    COMPARE = auto()  # two children; a chain is an AND of these
    NOT = auto()
    AND = auto()
    OR = auto()
    TERNARY = auto()  # condition, then, otherwise
    SEQUENCE = auto()
    LAMBDA = auto()  # a SEQUENCE of parameters, the rest
    COMPREHENSION = auto()  # the element, then FOR and IF clauses
    OTHER = auto()

    ASSIGN = auto()  # target, value; the label is the operator of `+=`
    RETURN = auto()
    JUMP = auto()
    IF = auto()
    FOR = auto()  # target, items
    WHILE = auto()
    CATCH = auto()  # types, name
    BLOCK = auto()  # any other statement that holds statements


class Node(NamedTuple):
    form: Form
    label: str = ""
    children: tuple["Node", ...] = ()

    @property
    def is_field(self) -> bool:
        return self.form is Form.MEMBER and self.children[0] == SELF

    @property
    def is_variable(self) -> bool:
        return self.form is Form.NAME or self.is_field

    @property
    def is_assignment(self) -> bool:
        """With `=`, and not an operator such as `+=`."""
        return self.form is Form.ASSIGN and not self.label

    @property
    def called(self) -> str:
        """The last name of what a call calls; empty for anything else."""
        if self.form is Form.CALL and self.children[0].form in (Form.NAME, Form.MEMBER):
            return self.children[0].label
        return ""

    @property
    def own_variables(self) -> list["Node"]:
        """Those that exist only inside this comprehension or lambda."""
        if self.form is Form.COMPREHENSION:
            loops = (each for each in self.children if each.form is Form.FOR)
            return [each for loop in loops for each in loop.children[0].targets()]
        return self.children[0].targets() if self.form is Form.LAMBDA else []

    def has_same_root(self, other: "Node") -> bool:
        return self[:2] == other[:2] and len(self.children) == len(other.children)

    def walk(self) -> list["Node"]:
        """Itself and all that it holds, in the order of the text."""
        found, waiting = [], [self]
        while waiting:
            found.append(node := waiting.pop())
            waiting += node.children[::-1]
        return found

    def words(self) -> list[str]:
        return [each.label or each.form for each in self.walk()]

    def targets(self) -> list["Node"]:
        """The variables that assigning to it binds."""
        if self.form is Form.SEQUENCE or self[:2] == (Form.OPERATOR, "star"):
            return [each for child in self.children for each in child.targets()]
        return [self] if self.is_variable else []

    def rewrite(self, change: Callable[["Node"], "Node"]) -> "Node":
        """Applies `change` from the leaves up."""
        if not self.children:
            return change(self)
        return change(Node(self.form, self.label, tuple(c.rewrite(change) for c in self.children)))

    def substitute(self, values: Mapping["Node", "Node"]) -> "Node":
        """All at once, so that two names can trade places."""
        if not values:
            return self
        if found := values.get(self):
            return found
        if not self.children:
            return self
        return Node(self.form, self.label, tuple(each.substitute(values) for each in self.children))


class SourceFile(NamedTuple):
    path: str
    rows: Sequence[str]


class Leaf(Node):
    """A name or a literal that knows where it is written. It equals the plain `Node`."""

    file: SourceFile
    lines: range

    @classmethod
    def at(cls, form: Form, label: str, file: SourceFile, first: int, last: int) -> "Leaf":
        made = cls(form, label)
        made.file, made.lines = file, range(first, last + 1)
        return made


NOTHING = Node(Form.NOTHING)
SELF = Node(Form.SELF)
TRUE, FALSE = Node(Form.LITERAL, "True"), Node(Form.LITERAL, "False")
ZERO, ONE = Node(Form.LITERAL, "0"), Node(Form.LITERAL, "1")
BREAK, CONTINUE = Node(Form.JUMP, "break"), Node(Form.JUMP, "continue")
ENDLESS = (Node(Form.WHILE, "", (TRUE,)), Node(Form.WHILE, "", (ONE,)))
ITEM = Node(Form.NAME, "(item)")
"""A loop's variable, where the code gives it no name."""
GLOBAL = (Form.OTHER, "global")
"""The form and label of `global` and `nonlocal`."""
JUMPS = (Form.RETURN, Form.JUMP)
Replacement = tuple[Node, Node]


def name(text: str) -> Node:
    return Node(Form.NAME, text)


def member(text: str, of: Node = SELF) -> Node:
    return Node(Form.MEMBER, text, (of,))


def free_variables(node: Node) -> set[Node]:
    """Those whose values it takes from the code around it."""
    if node.is_variable:
        return {node}
    found = [free_variables(each) for each in node.children]
    if node.form is Form.FOR or (node.form is Form.ASSIGN and node.label in ("", "as")):
        found[0] -= set(node.children[0].targets())
    elif node.form is Form.CATCH:
        found.pop()
    outside = found[1] if node.form is Form.COMPREHENSION else set()
    return set().union(*found).difference(node.own_variables) | outside


def similarity(old: Node, new: Node) -> float:
    return Indel.normalized_similarity(old.words(), new.words())


def is_nearly_literal(old: Node, new: Node) -> bool:
    """Two literals that are spelled much alike."""
    is_alike = Indel.normalized_similarity(old.label, new.label) >= 0.6
    return old.form is new.form is Form.LITERAL and is_alike


def is_one_edit(old: Node, new: Node) -> bool:
    """Two operations that differ in their sign, or in one literal."""
    if old.form is not new.form or not (len(old.children) == len(new.children) > 1):
        return False
    match list(replacements(old, new)):
        case [(a, b)]:
            return a.form is b.form and (a.form is Form.LITERAL or (a, b) == (old, new))
    return False


def replacements(old: Node, new: Node) -> Iterator[Replacement]:
    """The smallest parts that differ. `NOTHING` stands opposite a part that came or went."""
    if old == new:
        return
    if old.form is new.form and old.children and new.children:
        if old.label != new.label:
            yield old, new
        for pair in aligned(old.children, new.children):
            yield from replacements(*pair)
    else:
        yield old, new


def aligned(old: tuple[Node, ...], new: tuple[Node, ...]) -> Iterator[Replacement]:
    """Pairs children by place, around those that are equal or have the same keyword."""
    old_keys, new_keys = (
        [hash(each.label if each.form is Form.KEYWORD else each) for each in side]
        for side in (old, new)
    )
    if len(old) == len(new) and all(each.form is not Form.KEYWORD for each in old + new):
        yield from zip(old, new, strict=True)
        return
    i = j = 0
    for a, b, size in Indel.opcodes(old_keys, new_keys).as_matching_blocks():
        yield from _gap(list(old[i:a]), list(new[j:b]))
        yield from zip(old[a : a + size], new[b : b + size], strict=True)
        i, j = a + size, b + size


def _gap(old: list[Node], new: list[Node]) -> Iterator[Replacement]:
    while old and new:
        if len(old) > len(new) and similarity(old[1], new[0]) > similarity(old[0], new[0]):
            yield old.pop(0), NOTHING
        elif len(new) > len(old) and similarity(old[0], new[1]) > similarity(old[0], new[0]):
            yield NOTHING, new.pop(0)
        else:
            yield old.pop(0), new.pop(0)
    yield from ((each, NOTHING) for each in old)
    yield from ((NOTHING, each) for each in new)
