"""What evaluating an expression may do besides giving a value. It goes by well-known names."""

from collections.abc import Iterator

from unknot.explain.model import Statement
from unknot.explain.trees import Form, Node
from unknot.program.effects import PURE_FUNCTIONS, WITH_EFFECTS

_CPP_CALLS = "rand push push_back pop_back erase getline getchar scanf printf"
_EFFECTS = WITH_EFFECTS.union(_CPP_CALLS.split())
_STEPS = ("++", "--", "x++", "x--", "<<", ">>")
# Only a call's last name is known here, so `map` and most methods may be anything.
_PURE = PURE_FUNCTIONS - {"map"} | {"split", "size"}


def effects(node: Node) -> list[Node]:
    """The parts that read input, write, or change a collection."""
    return [part for part in node.walk() if _is_an_effect(part)]


def _is_an_effect(node: Node) -> bool:
    is_step = node.form is Form.OPERATOR and node.label in _STEPS
    return is_step or node.called in _EFFECTS or node[:2] == (Form.OTHER, "Delete")


def is_pure(node: Node) -> bool:
    """Certainly: it calls nothing unknown either."""
    parts = node.walk()
    has_unknown = any(p.form in (Form.CALL, Form.ASSIGN) and p.called not in _PURE for p in parts)
    is_opaque = any(p.form is Form.OTHER and p.label not in ("Slice", ":") for p in parts)
    return not (has_unknown or is_opaque or effects(node))


def may_raise(node: Node) -> bool:
    """As a test that another test guards does."""
    return any(p.form is Form.INDEX or p.label in ("Div", "FloorDiv", "/") for p in node.walk())


def written(statement: Statement) -> Iterator[Node]:
    """The variables that it binds or changes in place."""
    yield from statement.binds
    for part in statement.parts:
        if part.form is Form.ASSIGN or _is_an_effect(part):
            subject = part.children[0]
            while subject.children and not subject.is_variable:
                subject = subject.children[0]
            yield subject
