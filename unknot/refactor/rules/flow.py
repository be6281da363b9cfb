"""What code does besides giving a value, and who reads a variable later."""

import ast
from collections.abc import Iterator, Sequence

from unknot.refactor.rules.program import (
    FUNCTIONS,
    REACH,
    SCOPES,
    Code,
    Program,
    bound_name,
    contains,
    names,
    walk,
)

JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PURE_FUNCTIONS = {
    *("abs", "all", "any", "bool", "chr", "dict", "divmod", "enumerate", "float", "format"),
    *("int", "isinstance", "len", "list", "map", "max", "min", "ord", "pow", "range", "reversed"),
    *("round", "set", "sorted", "str", "sum", "tuple", "type", "zip"),
}
_PURE_METHODS = {
    *("copy", "count", "endswith", "find", "format", "get", "index", "isalnum", "isalpha"),
    *("isdigit", "islower", "isspace", "isupper", "items", "join", "keys", "lower", "lstrip"),
    *("replace", "rstrip", "split", "startswith", "strip", "swapcase", "upper", "values"),
    *("cos", "fabs", "sin", "sqrt"),
}


def is_movable(code: Code) -> bool:
    """Whether it means the same inside a comprehension or a lambda."""
    return not contains(code, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


def is_pure(program: Program, code: Code) -> bool:
    """Whether these expressions can be worked out more or less often with nobody noticing."""
    calls = (node for node in walk(code) if isinstance(node, ast.Call))
    return is_movable(code) and all(is_pure_call(program, call) for call in calls)


def is_pure_call(program: Program, call: ast.Call) -> bool:
    """Whether the call has no effect of its own, whatever its arguments do."""
    match call.func:
        case ast.Attribute(attr=method):
            return method in _PURE_METHODS
        case ast.Name(id=name) as function if not program.is_shadowed(function):
            return name in _PURE_FUNCTIONS
    return False


def changed(program: Program, code: Code) -> set[str]:
    """Names that `code` may rebind, or whose value it may alter."""
    found: set[str] = set()
    for node in walk(code):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                found |= _root(node)
            case ast.Call() if not is_pure_call(program, node):
                found |= _altered_by(program, node)
            case _ if name := bound_name(node):
                found.add(name)
    return found


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _altered_by(program: Program, call: ast.Call) -> set[str]:
    if isinstance(call.func, ast.Attribute):
        return _root(call.func)
    if isinstance(call.func, ast.Name) and program.is_shadowed(call.func):
        return _declared(program).union(*map(_root, call.args))
    return set()


def _declared(program: Program) -> set[str]:
    shared = program.every(ast.Global, ast.Nonlocal)
    return {
        name
        for node in shared
        if isinstance(node, ast.Global | ast.Nonlocal)
        for name in node.names
    }


def leaves(block: Sequence[ast.stmt]) -> bool:
    """Whether running `block` never reaches its end."""
    match block[-1:]:
        case [ast.If(body=body, orelse=orelse)]:
            return leaves(body) and leaves(orelse)
        case [last]:
            return isinstance(last, JUMPS)
    return False


def jumps(loop: ast.For | ast.While, kind: type[ast.stmt]) -> bool:
    """Whether the loop has a `break`, or a `continue`, of its own."""
    pending: list[ast.AST] = list(loop.body)
    while pending:
        node = pending.pop()
        if isinstance(node, kind):
            return True
        pending += node.orelse if isinstance(node, LOOPS) else ast.iter_child_nodes(node)
    return False


def reads(node: ast.AST, name: str) -> bool:
    """Whether `node` uses the value that `name` has outside it."""
    match node:
        case ast.Name():
            return node.id == name and not isinstance(node.ctx, ast.Store)
        case ast.AugAssign(target=ast.Name(id=target)) if target == name:
            return True
        case _ if isinstance(node, COMPREHENSIONS):
            if name in names([clause.target for clause in node.generators]):
                return reads(node.generators[0].iter, name)
        case _ if isinstance(node, FUNCTIONS) and name in map(bound_name, ast.walk(node)):
            return reads(node.args, name)
    return any(reads(child, name) for child in ast.iter_child_nodes(node))


def is_shared(program: Program, name: str, place: ast.AST) -> bool:
    """Whether another function can see this variable."""
    scope = program.around(place, *SCOPES)
    inner = (node for node in program.every(*FUNCTIONS) if scope in program.ancestors(node))
    return name in _declared(program) or any(reads(function, name) for function in inner)


def used_after(program: Program, variables: set[str], statement: ast.stmt) -> bool:
    """Whether anything may read the values that `statement` leaves in these variables."""
    return any(
        is_shared(program, name, statement) or _read_later(program, name, statement)
        for name in variables
    )


def _read_later(program: Program, name: str, statement: ast.stmt) -> bool:
    may_jump = False
    for stretch in _stretches(program, name, statement):
        first = _first_use(stretch[:REACH], name)
        if first is None and len(stretch) > REACH:
            return True
        may_jump = may_jump or contains(stretch[:REACH], ast.Break, ast.Continue)
        if first or (first is False and not may_jump and stretch == program.after(statement)):
            return first
    return False


def _stretches(program: Program, name: str, statement: ast.stmt) -> Iterator[Sequence[ast.AST]]:
    """Each run of code that control may enter once `statement` is done."""
    for node in (statement, *program.ancestors(statement)):
        if node is not statement:
            yield from _reentries(node, name)
        if isinstance(node, SCOPES):
            return
        if isinstance(node, ast.stmt):
            yield program.after(node)


def _reentries(node: ast.AST, name: str) -> list[Sequence[ast.AST]]:
    match node:
        case ast.While():
            return [[node.test, *node.body], node.orelse]
        case ast.For() | ast.AsyncFor():
            return [node.orelse] if name in names(node.target) else [node.body, node.orelse]
        case ast.Try() | ast.TryStar():
            return [node.handlers, node.orelse, node.finalbody]
    return []


def _first_use(stretch: Sequence[ast.AST], name: str) -> bool | None:
    """True if `name` may be read first, False if it is surely assigned first, else None."""
    for node in stretch:
        if _may_read(node, name):
            return True
        if isinstance(node, ast.Assign) and name in map(bound_name, walk(node.targets)):
            return False
    return None


def _may_read(node: ast.AST, name: str) -> bool:
    match node:
        case ast.For() if name in map(bound_name, ast.walk(node.target)):
            return reads(node.iter, name) or bool(_first_use(node.orelse, name))
        case ast.For(iter=head) | ast.While(test=head) | ast.If(test=head):
            return reads(head, name) or any(_first_use(b, name) for b in (node.body, node.orelse))
        case ast.Try():
            blocks = (node.body, node.handlers, node.orelse, node.finalbody)
            return any(_first_use(block, name) for block in blocks)
    return reads(node, name)


def setup(program: Program, variable: ast.expr, statement: ast.stmt) -> ast.Assign | None:
    """The `variable = value` above `statement`, if it could just as well stand right before it."""
    if not isinstance(variable, ast.Name) or is_shared(program, variable.id, statement):
        return None
    between: list[ast.stmt] = []
    for earlier in reversed(program.before(statement)[-REACH:]):
        match earlier:
            case ast.Assign([ast.Name(id=name)], value) if name == variable.id:
                stale = any(reads(value, each) for each in changed(program, between))
                skipped = _is_read_after_jump(program, name, between)
                return None if stale or skipped or not is_pure(program, value) else earlier
        if variable.id in names(earlier):
            return None
        between.append(earlier)
    return None


def _is_read_after_jump(program: Program, name: str, between: list[ast.stmt]) -> bool:
    if not contains(between, ast.Break, ast.Continue):
        return False
    loop = program.around(between[0], *LOOPS)
    return isinstance(loop, LOOPS) and (used_after(program, {name}, loop) or _may_read(loop, name))
