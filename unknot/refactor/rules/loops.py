"""A `for` loop read as: for each item of a source that passes a test, do something."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from unknot.program.effects import is_movable
from unknot.program.flow import jumps
from unknot.program.nodes import Code, names, nodes_of
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.conditions import OPPOSITE, comparison, negated
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.patterns import Holes, occurrences, same
from unknot.refactor.rules.subject import Subject

EMPTY_LIST = ("[]", "list()")
NEW_LIST = ("T.split()", "T.split(D)", "list(T)", "sorted(T)")
ALL_INDEXES = ("range(len(S))", "range(0, len(S))")


@dataclass(frozen=True)
class IndexRange:
    """The arguments of a `range` that counts up in ones. No start means zero."""

    start: ast.expr | None
    stop: ast.expr


def index_range(program: Subject, source: ast.expr) -> IndexRange | None:
    found = program.match(source, "range(B)", "range(0, B)", "range(0, B, 1)", "range(A, B)")
    return IndexRange(found.get("A"), found["B"]) if found else None


def range_from(start: str, stop: str) -> str:
    """A call of `range`, without a start of zero."""
    return f"range({stop})" if start == "0" else f"range({start}, {stop})"


def shifted(program: Subject, number: ast.expr, by: int) -> str:
    """The text of `number + by`, worked out as far as it goes."""
    match number:
        case ast.Constant(value=int(value)):
            return str(value + by)
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, ast.Constant(value=int(value))):
            return shifted(program, left, by + (value if isinstance(op, ast.Add) else -value))
    text = program.text(number)
    return grouped(f"{text} {'+' if by > 0 else '-'} {abs(by)}") if by else text


def rounds(program: Subject, source: ast.expr) -> str | None:
    """How many numbers a range holds."""
    match index_range(program, source):
        case IndexRange(None, stop):
            return program.text(stop)
        case IndexRange(ast.Constant(value=int(start)), stop):
            return shifted(program, stop, -start)
    return None


def lookups(program: Subject, index: ast.expr, code: Sequence[ast.AST]) -> list[ast.Subscript]:
    """Each `something[index]` that `code` reads, where `something` stays the same throughout."""
    moving = program.changed(code) | names(index)
    return [
        node
        for node in nodes_of(code, ast.Subscript)
        if isinstance(node.ctx, ast.Load)
        and same(node.slice, index)
        and not names(node.value) & moving
        and program.is_pure(node.value)
    ]


def uses(variable: ast.expr, code: Sequence[ast.AST]) -> int:
    return len(occurrences(variable, code))


def sliced(program: Subject, sequence: ast.expr, indexes: IndexRange) -> str:
    """The part of `sequence` at these indexes."""
    stop = "" if program.fits(indexes.stop, "len(S)", S=sequence) else program.text(indexes.stop)
    start = program.text(indexes.start) if indexes.start else ""
    return program.text(sequence) + (f"[{start}:{stop}]" if start or stop else "")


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

    def text(self, node: ast.expr) -> str:
        return self.program.text(node, self.swaps)

    def is_item(self, node: ast.expr) -> bool:
        return node in self.swaps or (not self.swaps and same(node, self.loop.target))

    def mentions(self, code: Code) -> list[ast.expr]:
        """The places in `code` that stand for the item."""
        return [node for node in nodes_of(code, ast.expr) if self.is_item(node)]

    def varies(self, node: ast.expr) -> bool:
        return bool(names(node) & names(self.loop.target))

    def sees(self, variable: ast.expr, *parts: ast.expr) -> bool:
        """Whether the loop's head, its test or these parts mention the variable."""
        code = [self.loop.target, self.loop.iter, *([self.test] if self.test else []), *parts]
        root = variable
        while isinstance(root, ast.Subscript):
            root = root.value
        return bool(names(root) & names(code)) or self.varies(variable)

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
            if isinstance(function, ast.Name) and not self.varies(function):
                return f"map({function.id}, {self.source})"
        return None

    def each(self, value: ast.expr) -> str:
        """The values, as the only argument of a call."""
        return self.ready(value) or f"{self.text(value)} {self.clauses()}"

    def listed(self, value: ast.expr) -> str:
        ready = self.ready(value)
        if ready and value in self.swaps and _is_slice_of_list(self.program, value, ready):
            return ready
        return f"list({ready})" if ready else f"[{self.text(value)} {self.clauses()}]"

    def setup(self, variable: ast.expr, *values: str) -> ast.Assign | None:
        return self.program.setup(variable, self.loop, *values)

    def stored(self, start: ast.Assign, value: str) -> Edit:
        return stored(self.program, start, self.loop, value)


def _is_slice_of_list(program: Subject, lookup: ast.expr, source: str) -> bool:
    """Such a slice is a new list already. The variable must only ever be given lists."""
    match lookup:
        case ast.Subscript(ast.Name(name)) if source != name and name in program.bindings:
            places = (program.parent[node] for node in program.bindings[name])
            return all(_gives_a_list(program, place) for place in places)
    return False


def _gives_a_list(program: Subject, place: ast.AST) -> bool:
    match place:
        case ast.Assign(value=ast.List() | ast.ListComp() | ast.BinOp(right=ast.List())):
            return True
        case ast.Assign(value=value):
            return program.fits(value, "list()", "list(S)", "sorted(S)", "S.split()")
    return isinstance(place, ast.AugAssign)


def stored(program: Subject, start: ast.Assign, loop: ast.stmt, value: str) -> Edit:
    """One assignment takes the place of a loop and of the line that set its variable up."""
    old, new = [loop], f"{program.text(start.targets[0])} = {value}"
    following = program.after(loop)[:1]
    if program.fits(following, "return X", X=start.targets[0]):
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


def scan_of(program: Subject, loop: ast.For) -> Scan | None:
    """None if later code needs what the loop leaves in its own variable."""
    if not is_movable(loop) or program.used_after(names(loop.target), loop):
        return None
    if names(loop.target) & program.reads(loop.orelse):
        return None
    test, wanted, body = _filter(loop.body)
    item, source = program.written(loop.target), program.text(loop.iter)
    return _by_item(Scan(program, loop, item, source, {}, test, wanted, body))


def scans(program: Subject, loop: ast.For) -> Iterator[Scan]:
    """The loop as a scan, if it is one and has no `else`."""
    if not loop.orelse and (scan := scan_of(program, loop)):
        yield scan


def _filter(body: list[ast.stmt]) -> tuple[ast.expr | None, bool, list[ast.stmt]]:
    match body:
        case [ast.If(test, [ast.Continue()], []), *rest] if rest:
            return test, False, rest
        case [ast.If(test, [ast.Continue() | ast.Pass()], [_, *_] as rest)]:
            return test, False, rest
        case [ast.If(test, rest, [] | [ast.Continue() | ast.Pass()])]:
            return test, True, rest
    return None, True, body


def _by_item(scan: Scan) -> Scan:
    """A loop whose index only ever looks into one sequence is a loop over that sequence."""
    program, loop = scan.program, scan.loop
    indexes, found = index_range(program, loop.iter), lookups(program, loop.target, loop.body)
    if not indexes or not found or len(found) != uses(loop.target, loop.body):
        return scan
    sequence = found[0].value
    if not all(same(lookup.value, sequence) for lookup in found):
        return scan
    source = sliced(program, sequence, indexes)
    is_bare = not scan.test and all(_is_whole_value(program, lookup) for lookup in found)
    if not program.match(indexes.stop, "len(S)") and not is_bare and not scan.test:
        return scan
    item = program.fresh("item", "element", "entry")
    return replace(scan, item=item, source=source, swaps=dict.fromkeys(found, item))


def _is_whole_value(program: Subject, lookup: ast.expr) -> bool:
    match program.parent[lookup]:
        case ast.stmt() | ast.Call() | ast.List([_]) | ast.Tuple([_]):  # as `items += [xs[i]]`
            return True
    return False


def appended(program: Subject, body: Sequence[ast.stmt]) -> Holes | None:
    """If all that `body` does is add one value to a list: the list, L, and the value, E."""
    return program.match(body, "L.append(E)", "L += [E]", "L.extend([E])")


def is_one_loop(program: Subject, nest: Sequence[ast.For]) -> bool:
    """Whether nested loops may be flattened: none is left early, no variable is read later."""
    variables = names([loop.target for loop in nest])
    if jumps(nest[-1].body, ast.Break) or any(loop.orelse for loop in nest):
        return False
    moving = program.changed(nest[-1].body)
    sources = [loop.iter for loop in nest]
    if not program.is_pure(sources) or (variables | names(sources)) & moving:
        return False
    return len(variables) == len(nest) and not program.used_after(variables, nest[0])


def flattened(program: Subject, nest: Sequence[ast.For], function: str, given: str) -> Edit:
    """One loop over `function(given)`, from `itertools`, takes the place of nested ones."""
    name, imports = program.imported("itertools", function, nest[0])
    targets = ", ".join(program.text(each.target) for each in nest)
    loop = Block(f"for {targets} in {name}({given})", nest[-1].body)
    return [Replace([nest[0]], [loop]), *imports]


def nested(loop: ast.For) -> list[ast.For]:
    """The loop, and each loop that is the whole body of the one before."""
    match loop.body:
        case [ast.For() as inner]:
            return [loop, *nested(inner)]
    return [loop]
