"""A function's statements as they would stand in place of one call of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from unknot.core.limits import MAX_NESTING
from unknot.explain.bodies.extractions import CallSite
from unknot.explain.bodies.liveness import ends_function
from unknot.explain.bodies.pairing import View, edited, with_values
from unknot.explain.calling import arguments
from unknot.explain.findings import Place
from unknot.explain.model import Body, Function, Statement
from unknot.explain.trees import (
    BREAK,
    GLOBAL,
    NOTHING,
    SELF,
    Form,
    Node,
    name,
)

_SPREAD = "spread"


@dataclass(eq=False)
class Splice:
    site: Statement
    call: Node
    callee: Function
    result: Node | None
    """The variable that stands in the call's place on the other side."""
    evidence: dict[Place, Node] = field(default_factory=dict)
    """By place, what of each of the callee's statements is to be found on the other side."""

    def statements(self, view: View) -> list[Statement]:
        values = self._values()
        last = self.callee.block[-1]
        returns = [each for each in self.callee.body.all if each.node.form is Form.RETURN]
        is_expression = returns == [last]
        if self.result and not is_expression:
            site = with_values(self.site, {self.call: self.result})
            assignment = Node(Form.ASSIGN, "", (self.result, self.call))
            inner = replace(self, site=Statement(assignment, site.place, site.text), result=None)
            return [*inner.statements(view), site]
        if self.site.node == self.call and self.in_caller(view).swallowed_returns():
            # That mistake is told once, and not again for each statement that it affects.
            site = replace(self.site, node=Node(Form.RETURN, "", (self.call,)))
            return replace(self, site=site).statements(view)
        is_site_kept = not returns or (not is_expression and bool(self.site.body))
        is_passed_on = self.site.node.form is Form.RETURN or (
            self.site.node == self.call and ends_function(view.own, self.site)
        )
        is_flat = is_passed_on or len(returns) > MAX_NESTING // 4
        block = self.callee.block if is_flat else _with_last_returns(self.callee.block)
        body, is_top = Body(block), view.function is view.function.owner.code

        def copy(statement: Statement) -> list[Statement]:
            node = _spread(statement.node.substitute(values))
            made = replace(statement, node=node, origin=self.callee)
            if node[:2] == GLOBAL and (is_top or view.own.globals >= {*node.children}):
                return []
            if node.form is not Form.RETURN or is_site_kept:
                self.evidence[made.place] = node
                return [made]
            early = [] if is_passed_on else _leaving(body, statement, made)
            if node.children[0] == NOTHING:
                self.evidence[made.place] = node
                return [made] if is_passed_on else early
            if not _is_only_names(node.children[0]):
                self.evidence[made.place] = node.children[0]
            return self._returning(made) + early

        found = edited(block, copy)
        if is_expression and self.site.body and found:
            found[-1] = replace(found[-1], body=self.site.body, orelse=self.site.orelse)
        return [*found, self.site] if is_site_kept and not self._is_bare else found

    def in_caller(self, view: View) -> CallSite:
        return CallSite(view, self.site, self.call, self.callee, self._values())

    @property
    def _is_bare(self) -> bool:
        return self.site.node in (self.call, Node(Form.RETURN, "", (self.call,)))

    def _returning(self, returned: Statement) -> list[Statement]:
        value = returned.node.children[0]
        node = self.site.node.substitute({self.call: value})
        if node.is_assignment and node.children[0] == node.children[1]:
            return []
        if self.site.node == self.call and _is_only_names(value):
            return []
        shown = self.site if _is_only_names(value) else returned
        return [replace(shown, node=node, declares=self.site.declares, body=(), orelse=())]

    def _values(self) -> dict[Node, Node]:
        defaults = {
            each.name: each.value for each in self.callee.parameters if each.value != NOTHING
        }
        values = {name(key): v for key, v in (defaults | arguments(self.call, self.callee)).items()}
        values |= _gathered(self.call, self.callee)
        if self.call.children[0].form is Form.MEMBER and self.callee.owner.is_class:
            values[SELF] = self.call.children[0].children[0]
        last, site = self.callee.block[-1].node, self.site.node
        if last.form is Form.RETURN and site.form is Form.ASSIGN and site.children[1] == self.call:
            inside, outside = last.children[0].targets(), site.children[0].targets()
            if len(inside) == len(outside) and _is_only_names(last.children[0]):
                values = dict(zip(inside, outside, strict=True)) | values
        return values


def _with_last_returns(block: Sequence[Statement]) -> list[Statement]:
    """What follows an `if` that returns becomes its `else`, so that the `return` skips nothing."""
    for at, statement in enumerate(block):
        if statement.node.form is Form.IF and any(
            s.node.form is Form.RETURN for s in statement.body
        ):
            rest = _with_last_returns([*statement.orelse, *block[at + 1 :]])
            return [
                *block[:at],
                replace(statement, body=_with_last_returns(statement.body), orelse=rest),
            ]
    return list(block)


def _leaving(body: Body, returned: Statement, copy: Statement) -> list[Statement]:
    """The jump that a `return` is to the caller, if it skips any of the callee."""
    if ends_function(body, returned):
        return []
    loops = [each for each in body.ancestors(returned) if each.is_loop]
    is_break = len(loops) == 1 and ends_function(body, loops[0])
    return [replace(copy, node=BREAK if is_break else Node(Form.JUMP, "return"))]


def _gathered(call: Node, function: Function) -> dict[Node, Node]:
    """What `*args` and `**kwargs` stand for, where the function passes them on."""
    given, named = call.children[1:], arguments(call, function)
    plain = len(list(takewhile(lambda each: not each.star, function.parameters)))
    positional = [each for each in given if each.form is not Form.KEYWORD][plain:]
    keywords = [
        each for each in given if each.form is Form.KEYWORD and each.label[:-1] not in named
    ]
    forms = {"*": (Form.OPERATOR, "star", positional), "**": (Form.KEYWORD, "**=", keywords)}
    return {
        Node(form, label, (name(each.name),)): Node(Form.OTHER, _SPREAD, tuple(extra))
        for each in function.parameters
        if each.star
        for form, label, extra in [forms[each.star]]
    }


def _spread(node: Node) -> Node:
    def flat(part: Node) -> Node:
        groups = (c.children if c[:2] == (Form.OTHER, _SPREAD) else [c] for c in part.children)
        children = tuple(each for group in groups for each in group)
        return part._replace(children=children) if part.children else part

    return node.rewrite(flat)


def _is_only_names(node: Node) -> bool:
    return all(part.form in (Form.NAME, Form.SEQUENCE) for part in node.walk())
