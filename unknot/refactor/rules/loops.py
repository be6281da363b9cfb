"""A `for` loop read as: for each item of a source that passes a test, do something."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from unknot.program.effects import failure_points, is_movable
from unknot.program.nodes import Code, called, contains, names, nodes_of, root_name, walk
from unknot.program.scopes import bound_name
from unknot.refactor.rules.conditions import OPPOSITE, comparison, negated, negation
from unknot.refactor.rules.edits import Edit, Replace, Safety
from unknot.refactor.rules.indexes import index_range
from unknot.refactor.rules.items import Items, items_of
from unknot.refactor.rules.patterns import Holes, occurrences, same
from unknot.refactor.rules.preconditions import is_built_in, unless
from unknot.refactor.rules.subject import Subject

EMPTY_LIST = ("[]", "list()")


@dataclass(frozen=True)
class Scan:
    """`for item in source`, which runs `body` for the items that `test` lets through."""

    program: Subject
    loop: ast.For
    item: str
    source: str
    swaps: Mapping[ast.expr, str]
    """Where the loop counts indexes, each `sequence[index]` that `item` stands for."""
    test: ast.expr | None
    wanted: bool
    """False where the loop skips the items that pass the test."""
    body: list[ast.stmt]
    lookup: Safety = Safety.SAFE
    """Whether `source` gives the items that the loop looks up."""

    @property
    def safety(self) -> Safety:
        """Of reading the loop as this scan."""
        return min(self.lookup, negation(self.program, None if self.wanted else self.test))

    def text(self, node: ast.expr) -> str:
        return self.program.text(node, self.swaps)

    def is_item(self, node: ast.expr) -> bool:
        if self.swaps:
            return self.swaps.get(node) == self.item
        return same(node, self.loop.target)

    @property
    def collection(self) -> ast.expr:
        """What the items come from, for questions about its type."""
        lookups = (
            node.value
            for node in walk(self.loop.body)
            if isinstance(node, ast.Subscript) and same(node.slice, self.loop.target)
        )
        return next(lookups) if self.swaps else self.loop.iter

    def mentions(self, code: Code) -> list[ast.expr]:
        """The places in `code` that stand for the item."""
        return [node for node in nodes_of(code, ast.expr) if self.is_item(node)]

    def varies(self, node: ast.expr) -> bool:
        return bool(names(node) & {*names(self.loop.target), *self.swaps.values()})

    def sees(self, variable: ast.expr, *parts: ast.expr) -> bool:
        """Whether the loop's head, its test or these parts mention the variable."""
        code = [self.loop.target, self.loop.iter, *([self.test] if self.test else []), *parts]
        if isinstance(variable, ast.Attribute) and self.program.is_pure(code):
            whole = occurrences(variable.value, code)
            is_handed = any(not isinstance(self.program.parent[x], ast.Attribute) for x in whole)
            return is_handed or bool(occurrences(variable, code)) or self.varies(variable)
        return bool(root_name(variable) & names(code)) or self.varies(variable)

    def condition(self, holds: bool = True) -> str:
        if self.test is None:
            return str(holds)
        is_plain = holds == self.wanted
        return self.text(self.test) if is_plain else negated(self.program, self.test, self.swaps)

    def compared(self, sign: str) -> tuple[ast.expr, ast.expr] | None:
        """If the test is `varying SIGN fixed`, those two."""
        found = comparison(self.test)
        for side in found.sides() if found else ():
            fits = side.sign == (sign if self.wanted else OPPOSITE[sign])
            is_fixed = not self.varies(side.right) and self.program.is_pure(side.right)
            if fits and is_fixed and self.varies(side.left):
                return side.left, side.right
        return None

    def unfiltered(self) -> "Scan":
        return replace(self, test=None)

    def clauses(self) -> str:
        test = f" if {self.condition()}" if self.test else ""
        return f"for {self.item} in {self.source}{test}"

    def ready(self, value: ast.expr) -> str | None:
        """The values as an iterable that needs no comprehension, if there is one."""
        if self.test is None and self.is_item(value):
            return self.source
        found = self.program.match(value, "F(X)")
        if self.test is None and found and self.is_item(found["X"]):
            function = found["F"]
            is_fixed = not names(function) & {*map(bound_name, walk(self.loop))}
            if isinstance(function, ast.Name) and is_fixed:
                return f"map({function.id}, {self.source})"
        return None

    def each(self, value: ast.expr) -> str:
        """The values, as the only argument of a call."""
        return self.ready(value) or f"{self.text(value)} {self.clauses()}"

    def listed(self, value: ast.expr) -> str:
        ready = self.ready(value)
        if ready and isinstance(value, ast.Subscript) and value in self.swaps:
            is_slice = ready != self.program.text(value.value) and ready.endswith("]")
            if is_slice and self.program.kind(value.value) is list:
                return ready
        return f"list({ready})" if ready else f"[{self.text(value)} {self.clauses()}]"

    def setup(self, variable: ast.expr, *values: str) -> ast.Assign | None:
        return self.program.setup(variable, self.loop, *values)

    def stored(self, start: ast.Assign, value: str, *safety: Safety) -> Edit:
        return [*stored(self.program, start, self.loop, value), self.safety, *safety]

    def replaced(self, line: str, *safety: Safety) -> Edit:
        """One line does the loop's work all at once, so a handler would not find it half done."""
        may_stop = self.program.is_guarded(self.loop) and failure_points(self.loop.body)
        return [Replace([self.loop], [line]), self.safety, unless(may_stop), *safety]


def stored(program: Subject, start: ast.Assign, loop: ast.stmt, value: str) -> Edit:
    """One assignment takes the place of a loop and of the line that set its variable up."""
    old, new = [loop], f"{program.text(start.targets[0])} = {value}"
    following = program.after(loop)[:1]
    is_local = isinstance(start.targets[0], ast.Name)
    if is_local and program.fits(following, "return X", X=start.targets[0]):
        old, new = [loop, *following], f"return {value}"
    if program.before(loop)[-1] is start:
        return [Replace([start, *old], [new])]
    return [Replace([start]), Replace(old, [new])]


def then_newline(program: Subject, loop: ast.stmt, arguments: str) -> Edit:
    """One `print` for a loop that leaves its line open, and for the `print()` that ends it."""
    following = program.after(loop)[:1]
    if program.fits(following, "print()", "print('')", r"print('\n', end='')"):
        return [Replace([loop, *following], [f"print({arguments})"])]
    return [Replace([loop], [f"print({arguments}, end={program.quoted('')})"])]


@lru_cache(maxsize=64)
def scan_of(program: Subject, loop: ast.For) -> Scan | None:
    """None if later code needs what the loop leaves in its own variable."""
    if not is_movable(loop) or program.used_after(names(loop.target), loop):
        return None
    is_plain = not contains(loop.target, ast.Subscript, ast.Attribute)
    if not is_plain or names(loop.target) & program.reads(loop.orelse):
        return None
    if any(called(node) == "next" for node in walk(loop.body)):
        return None  # a generator turns its StopIteration into another error
    if (items := items_of(program, loop)) and _reads_better(program, loop, items):
        found = items.target, items.source, items.swaps, *filtered(items.body), items.safety
        return Scan(program, loop, *found)
    item, source = program.written(loop.target), program.text(loop.iter)
    return Scan(program, loop, item, source, {}, *filtered(loop.body))


def scans(program: Subject, loop: ast.For) -> Iterator[Scan]:
    """The loop as a scan, if it is one and has no `else`."""
    if not loop.orelse and (scan := scan_of(program, loop)):
        yield scan


def filtered(body: list[ast.stmt]) -> tuple[ast.expr | None, bool, list[ast.stmt]]:
    """The test that picks a loop's rounds, the outcome that it wants, and what those rounds do."""
    match body:
        case [ast.If(test, [ast.Continue()], []), *rest] if rest:
            return test, False, rest
        case [ast.If(test, [ast.Continue() | ast.Pass()], [_, *_] as rest)]:
            return test, False, rest
        case [ast.If(test, rest, [] | [ast.Continue() | ast.Pass()])]:
            return test, True, rest
    return None, True, body


def _reads_better(program: Subject, loop: ast.For, items: Items) -> bool:
    """A slice up to a count is plainer only where the items are tested, or taken whole."""
    indexes = index_range(program, loop.iter)
    if items.is_numbered:
        return False
    if not indexes or program.fits(indexes.stop, "len(S)") or filtered(items.body)[0]:
        return True
    return all(_is_whole_value(program, lookup) for lookup in items.swaps)


def _is_whole_value(program: Subject, lookup: ast.expr) -> bool:
    match program.parent[lookup]:
        case ast.stmt() | ast.Call() | ast.List([_]) | ast.Tuple([_]):  # as `items += [xs[i]]`
            return True
    return False


def appended(program: Subject, body: Sequence[ast.stmt]) -> Holes | None:
    """If all that `body` does is add one value to a list: the list, L, and the value, E."""
    found = program.match(body, "L.append(E)", "L += [E]", "L.extend([E])")
    return found if found and is_built_in(program, found["L"], "append", list) else None
