"""How control leaves a copy, and what would notice that it runs in a function of its own."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unknot.clones.extract.sites import Site
from unknot.core.unparsing import unparse
from unknot.program import flow
from unknot.program.effects import SEE_VARIABLES
from unknot.program.nodes import FUNCTIONS, called, is_literal, last_name

_SEES_FRAMES = {"_getframe", "currentframe", "extract_stack", "tb_frame", "f_back", "f_locals"}


@dataclass(frozen=True)
class Control:
    returns: bool = False
    """The call is returned, since nothing follows it."""
    jumps: Sequence[ast.stmt] = ()
    """Otherwise, the first copy's early ways out. The function says whether to take them."""
    yields: bool = False
    awaits: bool = False


def control(sites: Sequence[Site]) -> Control:
    """Raises `Declined`."""
    for site in sites:
        _check_moves(site)
    own = [node for statement in sites[0].body for node in _own(statement)]
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own)
    awaits = any(map(_awaits, own))
    for site in sites if yields or awaits else ():
        _check_suspends(site, yields)
    jumps = _jumps(sites[0])
    returns = [jump for jump in jumps if isinstance(jump, ast.Return)]
    if jumps and returns == jumps and all(map(_ends_function, sites)):
        return Control(True, (), yields, awaits)
    for site in sites:
        _check_jumps(site, jumps)
    return Control(False, jumps, yields, awaits)


def _own(node: ast.AST) -> Iterator[ast.AST]:
    """Without the functions that it defines."""
    yield node
    if not isinstance(node, (*FUNCTIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from _own(child)


def _awaits(node: ast.AST) -> bool:
    waits = isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith)
    return waits or bool(getattr(node, "is_async", False))


def _jumps(site: Site) -> list[ast.stmt]:
    return flow.jumps(site.body, ast.Return, ast.Break, ast.Continue)


def _ends_function(site: Site) -> bool:
    """Whether nothing of its function runs after it."""
    node: ast.AST = site.body[-1]
    for outer in (*site.enclosing, site.scope.node):
        last = node in (*vars(outer).get("body", ())[-1:], *vars(outer).get("orelse", ())[-1:])
        if not last or not isinstance(outer, (ast.If, ast.With, *FUNCTIONS)):
            return not site.may_end()
        node = outer
    return True


def _check_jumps(site: Site, first: Sequence[ast.stmt]) -> None:
    for jump in _jumps(site):
        value = getattr(jump, "value", None)
        if value and not is_literal(value):
            raise site.decline("it may `return` a value early, and may also go on", jump)
        if ast.dump(jump) != ast.dump(first[0]):
            both = f"`{unparse(first[0])}` and by `{unparse(jump)}`"
            raise site.decline(f"the copies leave both by {both}", jump)


def _check_suspends(site: Site, yields: bool) -> None:
    if yields and isinstance(site.scope.node, ast.AsyncFunctionDef):
        raise site.decline("it has `yield` in an async function, which has no `yield from`")
    handlers = (handler for outer in site.enclosing for handler in getattr(outer, "handlers", ()))
    if any(each.type and "StopIteration" in unparse(each.type) for each in handlers):
        raise site.decline("`StopIteration` is caught around it, and could not leave a generator")


def _check_moves(site: Site) -> None:
    at_top = site.scope.parent is None
    for node in site.nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            raise site.decline(f"it holds `{unparse(node)}`", node)
        if isinstance(node, ast.ClassDef) or (at_top and isinstance(node, FUNCTIONS)):
            raise site.decline(f"`{node.name}` would get another qualified name", node)
        if isinstance(node, ast.alias) and node.name == "*":
            raise site.decline("`import *` cannot stand in a function", node)
        if isinstance(node, ast.keyword) and node.arg == "stacklevel":
            raise site.decline("`stacklevel` would point at another caller", node)
    for node in ast.walk(site.scope.node):
        name = last_name(node)
        if _sees_variables(node) or (name in _SEES_FRAMES and not at_top):
            raise site.decline(f"`{name or called(node)}` would notice the change", node)


def _sees_variables(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("vars" | "dir"), [_]) | ast.Call(ast.Name(), [_, _, *_]):
            return False
        case ast.Call(ast.Name(name)):
            return name in SEE_VARIABLES
    return False
