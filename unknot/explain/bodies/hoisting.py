"""The preconditions of Extract Variable and Inline Variable: a value is worked out elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from unknot.explain import cpp_types
from unknot.explain.bodies.effects import effects, may_raise, reached_by_calls, written
from unknot.explain.bodies.pairing import View
from unknot.explain.model import Statement
from unknot.explain.trees import JUMPS, Form, Node
from unknot.program.effects import PURE_FUNCTIONS, PURE_METHODS

_MAX_DISTANCE = 500
_COLLECTIONS = (
    "list",
    "dict",
    "set",
    "sorted",
    "split",
    "copy",
    "deepcopy",
    "deque",
    "defaultdict",
)
_ITERATORS = ("map", "filter", "zip", "enumerate", "reversed", "iter")
_READERS = PURE_FUNCTIONS | PURE_METHODS | {"print", "choice", "sample"}


@dataclass(eq=False)
class Temporary:
    definition: Statement
    variable: Node
    users: list[Statement]

    @property
    def value(self) -> Node:
        return self.definition.node.children[1]


def obstacles(view: View, temporaries: Sequence[Temporary]) -> Iterator[str]:
    """For each, why the variable and its value cannot stand for each other. Empty if they can."""
    shared = (
        {each for each in view.pairing.shared if not each.label.isupper()} if temporaries else set()
    )
    by_definition = {each.definition: each for each in temporaries}
    for each in temporaries:
        found = _Hoisting(view, each, by_definition)
        yield (
            found.sharing()
            or found.staleness(shared)
            or found.effects()
            or found.guard()
            or found.type()
        )


class _Hoisting:
    def __init__(
        self, view: View, temporary: Temporary, others: Mapping[Statement, Temporary]
    ) -> None:
        self._view, self._temporary, self._others = view, temporary, others
        self._word = temporary.variable.label.strip()
        body, definition, last = view.own, temporary.definition, temporary.users[-1]
        around = set(body.ancestors(definition))
        loops = [s for s in (last, *body.ancestors(last)) if s.is_loop and s not in around]
        self._loops = [s for s in loops if s is not last or s.node.form is not Form.FOR]
        between = body.all[body.index[definition] + 1 : body.index[last]][:_MAX_DISTANCE]
        between += [each for loop in self._loops[-1:] for each in loop.subtree()][:_MAX_DISTANCE]
        self._between = [each for each in between if each is not definition]

    @property
    def _is_repeated(self) -> bool:
        variable, users = self._temporary.variable, self._temporary.users
        is_once = sum(user.parts.count(variable) for user in users) == 1
        inner = (p for user in users for p in user.parts if p.own_variables)
        is_inside = any(variable in _each_round(part) for part in inner)
        return not is_once or is_inside or bool(self._loops)

    def sharing(self) -> str:
        value, variable = self._temporary.value, self._temporary.variable
        if self._view.function.owner.is_cpp or not self._is_repeated:
            return ""
        is_iterator = value.called in _ITERATORS or value[:2] == (Form.COMPREHENSION, "")
        if is_iterator or (
            is_fresh(value) and any(is_kept(s, variable) for s in self._temporary.users)
        ):
            return self._view.select(
                f"the uses of {self._word} shared one object, and now each makes its own",
                f"the uses of {self._word} share one object, where each made its own",
            )
        return ""

    def staleness(self, shared: set[Node]) -> str:
        """`shared` has the variables that other functions may change."""
        definition = self._temporary.definition
        called = {part.children[0] for part in definition.parts if part.form is Form.CALL}
        read = definition.reads - called
        for statement in self._between:
            changed = set(written(statement))
            if (handed := reached_by_calls(statement)) is not None:
                changed |= {*handed, *(read & shared)}
            if found := sorted(each.label for each in read & changed):
                return f"{found[0]} may change between where {self._word} is set and its use"
        return ""

    def effects(self) -> str:
        temporary, body = self._temporary, self._view.own
        last = temporary.users[-1]
        if not effects(temporary.value):
            return ""
        if self._is_repeated or body.parent.get(last) is not body.parent.get(temporary.definition):
            return f"the value of {self._word} has an effect, which happens another number of times"
        others = filter(None, map(self._others.get, self._between))
        peers = {each.definition: each.variable for each in others if each.users == [last]}
        at = last.parts.index
        with_effects = (s for s in self._between if effects(s.node))
        if all(s in peers and at(peers[s]) > at(temporary.variable) for s in with_effects):
            return ""
        return f"the value of {self._word} has an effect, which happens at another time"

    def guard(self) -> str:
        """A value that may fail has left the test or the `try` that its first use is under."""
        temporary, body = self._temporary, self._view.own
        first, value = temporary.users[0], temporary.value
        around = set(body.ancestors(first)) - set(body.ancestors(temporary.definition))
        guards = [s for s in around if s.node.form is Form.IF or s.is_loop]
        earlier = body.all[body.index[temporary.definition] : body.index[first]][:_MAX_DISTANCE]
        guards += (up for s in earlier if s.node.form in JUMPS for up in body.ancestors(s))
        tests = [
            each.node for each in guards if body.index[each] > body.index[temporary.definition]
        ]
        tests += _tested_first(first.node, temporary.variable)
        is_guarded = any(not temporary.definition.reads.isdisjoint(each.walk()) for each in tests)
        is_caught = any(s.node.label in ("Try", "try") and s.orelse for s in around)
        may_fail = may_raise(value) or any(part.called for part in value.walk())
        if (is_guarded and may_raise(value)) or (is_caught and may_fail):
            guard = "`try`" if is_caught else "test"
            where = self._view.select("only under a", "outside its")
            return f"the value of {self._word} may fail, and is now worked out {where} {guard}"
        return ""

    def type(self) -> str:
        function = self._view.function

        def declared(variable: Node) -> str:
            found = function.variable(variable)
            return found.type if found else ""

        if not function.owner.is_cpp:
            return ""
        given = cpp_types.type_of(self._temporary.value, declared)
        return cpp_types.loss(given, declared(self._temporary.variable))


def _each_round(node: Node) -> list[Node]:
    """The parts of a comprehension or a lambda that are worked out again and again."""
    once = node.children[1] if node.form is Form.COMPREHENSION else None
    return [part for child in node.children if child is not once for part in child.walk()]


def _tested_first(node: Node, variable: Node) -> Iterator[Node]:
    """The tests in an `and`, an `or` or a conditional expression before the variable's use."""
    for at, child in enumerate(node.children):
        if variable in child.walk():
            if node.form in (Form.AND, Form.OR, Form.TERNARY):
                yield from node.children[:at]
            yield from _tested_first(child, variable)
            return


def is_fresh(value: Node) -> bool:
    """It makes a new object that can be changed, each time that it is worked out."""
    match value:
        case Node(Form.SEQUENCE, "()", items) | Node(Form.OPERATOR, "*" | "+", items):
            return any(map(is_fresh, items))
        case Node(Form.INDEX, _, (_, index)):
            return index[:2] == (Form.OTHER, "Slice")
    is_made = value.called in _COLLECTIONS or value.called[:1].isupper()
    return is_made or value.form in (Form.SEQUENCE, Form.COMPREHENSION)


def is_kept(statement: Statement, variable: Node) -> bool:
    """The statement changes the variable's object, or lets something else hold on to it."""

    def holds(part: Node) -> bool:
        is_given = part.form is Form.CALL and part.called not in _READERS
        is_held = part.form in (
            Form.ASSIGN,
            Form.RETURN,
            Form.SEQUENCE,
            Form.KEYWORD,
            Form.COMPREHENSION,
        )
        is_method = is_given and variable in part.children[0].children
        return is_method or (
            (is_given or is_held or part.label == ":") and variable in part.children
        )

    return variable in written(statement) or any(map(holds, statement.parts))
