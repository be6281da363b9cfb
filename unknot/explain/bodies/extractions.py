"""The preconditions of Extract Method and Inline Method: what crosses the call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from unknot.explain import cpp_types
from unknot.explain.bodies.effects import effects, may_change
from unknot.explain.bodies.liveness import ends_function, is_read_after, reads_first
from unknot.explain.bodies.pairing import View
from unknot.explain.calling import misfit
from unknot.explain.findings import Finding, mistake
from unknot.explain.model import Function, Statement
from unknot.explain.trees import NOTHING, Form, Node, name, similarity


@dataclass(frozen=True)
class CallSite:
    """A call that only one version has, in place of statements that the other version has."""

    view: View
    statement: Statement
    call: Node
    callee: Function
    values: Mapping[Node, Node]
    """What the callee's variables stand for in the caller."""

    @property
    def returns(self) -> list[Statement]:
        return [each for each in self.callee.body.all if each.node.form is Form.RETURN]

    def swallowed_returns(self) -> list[Statement]:
        """The other version's `return`s that are the callee's, and are not passed on."""
        is_ignored = self.statement.node == self.call
        if not (is_ignored or self.statement.node.is_assignment):
            return []
        is_last = ends_function(self.view.own, self.statement)
        returns = self.returns if is_ignored else self.returns[:-1]
        own = [each.node.substitute(self.values) for each in returns]
        own = [each for each in own if each.children != (NOTHING,) or not is_last]
        if not is_ignored and self._is_returned_after:
            return []
        theirs = self.view.pairing.mapping.changed(self.view.other.all)
        theirs = [each for each in theirs if each.node.form is Form.RETURN]
        return [s for s in theirs if any(similarity(s.node, each) >= 0.7 for each in own)]

    @property
    def _is_returned_after(self) -> bool:
        """The caller may hand the result on, or look at it and return."""
        body, site = self.view.own, self.statement
        following = body.all[body.index[site] + 1 :][:1]
        is_test = any(each.node.form is Form.IF for each in following)
        is_handed = any(each.node.children == site.node.children[:1] for each in following)
        return is_test or is_handed

    def mistakes(self, sources: Sequence[Statement]) -> list[Finding]:
        """`sources` are the other version's statements that the callee is made of."""
        checks = (
            self._call,
            self._returns,
            self._results,
            self._inputs,
            self._arguments,
            self._types,
        )
        held = dict.fromkeys(each for source in sources for each in source.subtree())
        sources = self.view.pairing.mapping.changed(held)
        return [found for check in checks for found in check(sources)][:1]

    def _mistake(self, why: str, other: Statement, own: Statement | None = None) -> Finding:
        old, new = self.view.ordered(own or self.statement, other)
        scope = self.callee.title if own and self.view.of_new else self.view.pairing.new.title
        return mistake(new.text, why, [old.place], [new.place], scope)

    def _call(self, sources: Sequence[Statement]) -> Iterator[Finding]:
        is_unqualified = self.call.children[0].form is Form.NAME and not self.callee.owner.is_cpp
        if is_unqualified and self.callee.owner.is_class:
            yield self._mistake(
                f"{self.callee.name} is a method, and is called without its object", sources[0]
            )
        elif self.view.of_new and (why := misfit(self.call, self.callee)):
            yield self._mistake(why, sources[0])

    def _returns(self, sources: Sequence[Statement]) -> Iterator[Finding]:
        callee, caller = self.callee.name, self.view.function.title
        for each in self.swallowed_returns():
            now = self.view.select(
                f"{caller}, and not just {callee}", f"{callee}, and not {caller}"
            )
            yield self._mistake(f"`{each.text}` now leaves {now}", each)
        is_used = self.statement.node not in (self.call, Node(Form.RETURN, "", (self.call,)))
        if is_used and not self._gives_a_value:
            yield self._mistake(f"{callee} returns no value", sources[-1])

    @property
    def _gives_a_value(self) -> bool:
        parts = (part for each in self.callee.body.all for part in each.parts)
        is_deferred = "async" in self.callee.modifiers or any("Yield" in p.label for p in parts)
        return is_deferred or any(each.node.children != (NOTHING,) for each in self.returns)

    def _own_variables(self) -> Iterator[Node]:
        """Those that the callee changes for itself alone."""
        body = self.callee.body
        for variable in body.uses:
            declared = self.callee.variable(variable)
            if variable.is_field or variable in body.globals:
                continue
            if declared and declared.is_copy:
                if any(may_change(each, variable) for each in body.uses[variable]):
                    yield variable
            elif not self.callee.owner.is_cpp and any(variable in s.assigns for s in body.all):
                yield variable

    def _results(self, sources: Sequence[Statement]) -> Iterator[Finding]:
        view, site = self.view, self.statement
        for inside in self._own_variables():
            variable = self.values.get(inside, inside)
            writers = [each for each in sources if self._rebinds(each, variable)]
            if writers and variable not in site.assigns and self._is_needed(variable):
                view.pairing.lost.add(variable)
                word, callee = inside.label, self.callee.name
                why = view.select(
                    f"this changes the caller's value, and {callee} changed only its own {word}",
                    f"{callee} changes only its own {word}, and the result is lost",
                )
                yield self._mistake(why, writers[0])

    def _rebinds(self, statement: Statement, variable: Node) -> bool:
        """`variable` may be an item or an attribute that is given as an argument."""
        node = statement.node
        if node.form is Form.ASSIGN and node.children[0] == variable:
            return not (node.label == "+" and node.children[1][:2] == (Form.SEQUENCE, "[]"))
        if self.callee.owner.is_cpp:
            return may_change(statement, variable)
        return variable in statement.assigns

    def _is_needed(self, variable: Node) -> bool:
        body, caller, site = self.view.own, self.view.function, self.statement
        is_global = caller is caller.owner.code and variable in caller.owner.used_by_functions
        if variable.form is not Form.NAME or variable in body.globals or is_global:
            return site.node.children[:1] != (variable,)
        return site.node.form is not Form.RETURN and is_read_after(body, site, variable)

    def _inputs(self, sources: Sequence[Statement]) -> Iterator[Finding]:
        """Variables of the caller that the callee uses, and was not given."""
        callee, caller = self.callee, self.view.other_function
        theirs = {each for source in sources for each in source.reads if not each.is_field}
        theirs &= {*caller.body.bindings, *map(name, caller.parameter_names)} - caller.body.globals
        own = set(self._own_variables())
        outermost = [each for each in sources if self.view.other.parent.get(each) not in sources]
        outermost.sort(key=self.view.other.index.__getitem__)
        for variable in (each for each in callee.body.uses if each in theirs):
            if callee.parameter(variable) or not reads_first(callee.block, variable):
                continue
            source = next(each for each in sources if variable in each.reads)
            why = f"{callee.name} is not given {variable.label}"
            is_visible = caller is caller.owner.code or callee.owner is self.view.function.inner
            if variable in own and not reads_first(outermost, variable):
                continue
            if variable in own:
                yield self._mistake(why, source)
            elif not is_visible and (caller.variable(variable) or not callee.owner.is_cpp):
                yield self._mistake(why, source, callee.body.uses[variable][0])

    def _arguments(self, sources: Sequence[Statement]) -> Iterator[Finding]:
        """An argument is worked out once, before the call."""
        for parameter in map(name, self.callee.parameter_names):
            value = self.values.get(parameter, NOTHING)
            holders = [each for each in sources if effects(value) and value in each.parts]
            if sum(each.parts.count(value) for each in holders) > self.call.walk().count(value):
                times = self.view.select("more than once now", "only once now")
                yield self._mistake(
                    f"the value of {parameter.label} is worked out {times}", holders[0]
                )

    def _types(self, sources: Sequence[Statement]) -> Iterator[Finding]:
        def declared(variable: Node) -> str:
            found = self.view.other_function.variable(variable)
            return found.type if found else ""

        if not (self.callee.owner.is_cpp and self.view.of_new):
            return
        crossing = [(p, self.values.get(name(p.name), NOTHING)) for p in self.callee.parameters]
        results = [
            (self.callee, each.node.children[0].substitute(self.values)) for each in self.returns
        ]
        for holder, value in (*crossing, *results):
            if why := cpp_types.loss(cpp_types.type_of(value, declared), holder.type):
                at = [sources[0].place], [holder.place]
                yield mistake(holder.name, why, *at, self.callee.title)
