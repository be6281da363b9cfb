"""What evaluating an expression may do besides giving a value. It goes by well-known names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unknot.explain.model import Function, Statement
from unknot.explain.trees import Form, Node, name
from unknot.program.effects import PURE_FUNCTIONS, PURE_METHODS, WITH_EFFECTS

_CPP_CALLS = "rand push push_back pop_back erase getline getchar scanf printf"
_EFFECTS = WITH_EFFECTS.union(_CPP_CALLS.split())
_STEPS = ("++", "--", "x++", "x--", "<<", ">>")
# Only a call's last name is known here, so `map` and most methods may be anything.
_PURE = PURE_FUNCTIONS - {"map"} | {"split", "size"}
_READERS = _PURE | PURE_METHODS | {"length", "empty", "substr", "to_string", "printf"}
# The labels of calls of the program's own functions
_ACTS = "acts"  # it reads input, prints, or draws a random number
_CHANGES = "changes"  # it changes an argument, an attribute or a global


def mark_own_effects(functions: Sequence[Function], tops: Sequence[Function]) -> None:
    """Labels the calls of those `functions` that have an effect, themselves or through a call."""
    callers: dict[str, set[str]] = defaultdict(set)
    for function in functions:
        for word in {part.called for each in function.body.all for part in each.parts}:
            callers[word].add(function.name)
    own = [(each.name, _effect_of(each)) for each in functions if not each.is_constructor]
    labels: dict[str, str] = {}
    for label in (_CHANGES, _ACTS):
        waiting = [word for word, effect in own if effect == label]
        while waiting:
            if (word := waiting.pop()) not in labels:
                labels[word] = label
                waiting += callers[word]

    def marked(node: Node) -> Node:
        return node._replace(label=labels[node.called]) if node.called in labels else node

    for statement in (each for function in (*functions, *tops) for each in function.body.all):
        if any(part.called in labels for part in statement.parts):
            statement.set(statement.node.rewrite(marked))


def _effect_of(function: Function) -> str:
    body, module = function.body, function.owner.module
    own = {each for each in body.defined if not function.parameter(each)} - body.globals
    changed = {each for statement in body.all for each in written(statement)} - own
    rebound = {each for s in body.all for each in s.assigns if function.parameter(each)}
    data = {*map(name, function.parameter_names), *body.globals, *module.code.body.bindings}
    if any(
        each.is_field or each in data for each in changed - (set() if module.is_cpp else rebound)
    ):
        return _CHANGES
    return _ACTS if changed - rebound else ""


def effects(node: Node) -> list[Node]:
    """The parts that read input, write, or change a collection."""
    return [part for part in node.walk() if _is_an_effect(part)]


def _is_an_effect(node: Node) -> bool:
    is_step = node.form is Form.OPERATOR and node.label in _STEPS
    is_marked = node[:2] in ((Form.OTHER, "Delete"), (Form.CALL, _ACTS), (Form.CALL, _CHANGES))
    return is_step or is_marked or node.called in _EFFECTS


def is_pure(node: Node) -> bool:
    """Certainly: it calls nothing unknown either."""
    parts = node.walk()
    has_unknown = any(p.form in (Form.CALL, Form.ASSIGN) and p.called not in _PURE for p in parts)
    is_opaque = any(p.form is Form.OTHER and p.label not in ("Slice", ":") for p in parts)
    return not (has_unknown or is_opaque or effects(node))


def may_raise(node: Node) -> bool:
    """As a test that another test guards does."""
    return any(p.form is Form.INDEX or p.label in ("Div", "FloorDiv", "/") for p in node.walk())


def may_change(statement: Statement, variable: Node) -> bool:
    """It writes to the variable, or hands it to a call that is not known to only read it."""

    def is_handed(call: Node) -> bool:
        callee, *given = call.children
        return variable in map(_root, [*callee.children, *given])

    calls = (p for p in statement.parts if p.form is Form.CALL and p.called not in _READERS)
    is_input = any(
        p[:2] == (Form.OPERATOR, ">>") and _root(p.children[-1]) == variable
        for p in statement.parts
    )
    is_pointed_at = Node(Form.OPERATOR, "&", (variable,)) in statement.parts
    return variable in written(statement) or is_input or is_pointed_at or any(map(is_handed, calls))


def reached_by_calls(statement: Statement) -> list[Node] | None:
    """What it hands to the program's own functions that change data. None if it calls none."""
    calls = [part for part in statement.parts if part[:2] == (Form.CALL, _CHANGES)]
    return [p for call in calls for p in call.walk() if p.is_variable] if calls else None


def _root(node: Node) -> Node:
    """`a`, from `a[i].b`."""
    while node.form in (Form.INDEX, Form.MEMBER) and not node.is_variable:
        node = node.children[0]
    return node


def written(statement: Statement) -> Iterator[Node]:
    """The variables that it binds or changes in place."""
    yield from statement.assigns
    for part in statement.parts:
        if part.form is Form.ASSIGN or _is_an_effect(part):
            subject = part.children[0]
            while subject.children and not subject.is_variable:
                subject = subject.children[0]
            yield subject
