"""Extract Method and Inline Method: puts a function's body in place of its call, and maps again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from unknot.explain.bodies.extractions import CallSite
from unknot.explain.bodies.liveness import ends_function
from unknot.explain.bodies.pairing import Edits, View, edited, joined, with_edits, with_values
from unknot.explain.calling import arguments
from unknot.explain.findings import Place, RefactoringType, finding
from unknot.explain.matching.programs import Match
from unknot.explain.matching.statements import Mapping
from unknot.explain.model import Body, Container, ContainerKind, Function, Statement
from unknot.explain.trees import (
    BREAK,
    GLOBAL,
    NOTHING,
    SELF,
    Form,
    Node,
    is_one_edit,
    name,
    replacements,
    similarity,
)

_SPREAD = "spread"
_DEPTH = 3  # of extractions from extracted functions


class Callees:
    """The functions that only one version has."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self.used: set[Function] = set()
        self._by_name: dict[str, list[Function]] = defaultdict(list)
        for function in functions:
            if function.block and not function.is_constructor:
                self._by_name[function.name].append(function)

    def resolve(self, call: Node, caller: Function) -> Function | None:
        def distance(function: Function) -> tuple[bool, ...]:
            owner, is_qualified = function.owner, call.children[0].form is Form.MEMBER
            return (
                owner is not caller.inner,
                owner.is_class != is_qualified,
                owner is not caller.owner,
                owner.module is not caller.owner.module,
                len(function.parameters) != len(call.children) - 1,
            )

        return min(self._by_name.get(call.called, ()), key=distance, default=None)


@dataclass(eq=False)
class _Splice:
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
        block = self.callee.block if is_passed_on else _with_last_returns(self.callee.block)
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


def undo_calls(view: View, callees: Callees, match: Match) -> None:
    """On the new side this finds extractions, and on the old side inlinings."""
    seen = {part.called for statement in view.other.all for part in statement.parts}
    for _ in range(_DEPTH):
        if not view.pairing.mapping.changed(view.other.all):
            return
        splices = list(_splices(view, callees, seen))
        if not splices:
            return
        made = {splice.site: splice.statements(view) for splice in splices}
        proofs = _proofs(view, view.trial(with_edits(view.own, made)), splices)
        if not proofs:
            return
        edits: Edits = {}
        for callee in dict.fromkeys(splice.callee for splice in proofs):
            callees.used.add(callee)
            own = [splice for splice in splices if splice.callee is callee]
            edits |= {splice.site: made[splice.site] for splice in own}
            mistakes = [
                m for s in own if s in proofs for m in s.in_caller(view).mistakes(proofs[s])
            ]
            view.pairing.findings += mistakes
            if not mistakes:
                sources = [source for splice in own for source in proofs.get(splice, ())]
                _report(view, callee, sources, [splice.site for splice in own], match)
        view.edit(edits)


def _splices(view: View, callees: Callees, seen: set[str]) -> Iterator[_Splice]:
    for statement in view.own.all:
        for part in statement.parts:
            callee = callees.resolve(part, view.function) if part.called not in seen else None
            if callee and callee is not statement.origin:
                partner = view.partners().get(statement, statement)
                opposite = dict(replacements(statement.node, partner.node)).get(part, NOTHING)
                yield _Splice(statement, part, callee, opposite if opposite.is_variable else None)
                break


def _proofs(
    view: View, trial: Mapping, splices: Sequence[_Splice]
) -> dict[_Splice, list[Statement]]:
    """The calls whose callees are made of statements that the caller had, and those statements."""
    copies = defaultdict(list)
    for copy, source in view.partners(trial).items():
        if not view.pairing.mapping.is_kept(source):
            copies[copy.place].append((copy, source))

    def strength(node: Node, copy: Statement, source: Statement) -> float:
        if copy.node == node:
            return trial.strength[view.ordered(copy, source)[0]]
        if copy.node == source.node:
            return 1
        best = max(similarity(trial.masked(node), trial.masked(part)) for part in source.parts)
        if best < 0.7 and any(is_one_edit(node, part) for part in source.parts):
            return 0.7
        return best if best >= 0.7 else 0

    found: dict[_Splice, list[Statement]] = {}
    for splice in splices:
        proof = []
        for place, node in splice.evidence.items():
            options = [(source, strength(node, copy, source)) for copy, source in copies[place]]
            proof += [max(options, key=lambda each: each[1])] if options else []
        proof = [each for each in proof if each[1]]
        if _is_enough(proof, len(splice.evidence)):
            found[splice] = [source for source, _ in proof]
    return found


def _is_enough(proof: list[tuple[Statement, float]], size: int) -> bool:
    """Half of the callee was there before; or less, if that is substantial and word for word."""
    weight = sum(strength for _, strength in proof)
    exact = sum(strength == 1 and len(source.parts) >= 7 for source, strength in proof)
    return weight >= 0.7 and (2 * len(proof) >= size or weight >= 3 or 8 * exact >= size)


def _outside_functions(container: Container) -> Container:
    while container.kind is ContainerKind.FUNCTION and container.parent:
        container = container.parent
    return container


def _report(
    view: View, callee: Function, sources: list[Statement], sites: list[Statement], match: Match
) -> None:
    home = _outside_functions(callee.owner)
    theirs = _outside_functions(view.other_function.owner)
    partner = view.select(match.containers, match.origins).get(home)
    if partner is theirs or home is _outside_functions(view.function.owner):
        kind = view.select(RefactoringType.INLINE_METHOD, RefactoringType.EXTRACT_METHOD)
    else:
        kind = view.select(
            RefactoringType.MOVE_AND_INLINE_METHOD, RefactoringType.EXTRACT_AND_MOVE_METHOD
        )
    own, caller = [callee.extent, *(site.place for site in sites)], view.other_function.title
    what = f"{callee.title} {view.select('into', 'from')} {caller}"
    found = finding(kind, what, *view.ordered(own, joined(source.place for source in sources)))
    view.pairing.findings.append(replace(found, scope=caller))
