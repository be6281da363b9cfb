"""Which variables go into the new function, which come out, and which it shares with the module."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from unknot.clones.extract.control import Control
from unknot.clones.extract.matching import Column, Matching
from unknot.clones.extract.modules import Modules
from unknot.clones.extract.sites import Site
from unknot.clones.extract.timing import first_runs
from unknot.core.unparsing import unparse
from unknot.program.flow import reach
from unknot.program.nodes import LOOPS, called
from unknot.program.scopes import Variable

_ALWAYS_THERE = {*dir(builtins), "__file__"}


@dataclass
class Signature:
    parameters: list[Column] = field(default_factory=list)
    results: list[Column] = field(default_factory=list)
    globals: list[Column] = field(default_factory=list)
    """The module's variables that it assigns."""
    locals: list[Column] = field(default_factory=list)
    """The other variables that it assigns."""


def signature(matching: Matching, control: Control, modules: Modules) -> Signature:
    """Raises `Declined`."""
    sites, found = matching.sites, _first_signature(matching, modules)
    while _widen(found, sites, control):
        pass
    passed = (column for column in matching.columns if column in found.parameters)
    found.parameters = sorted(passed, key=lambda column: column[0][1] not in ("self", "cls"))
    for place, site in enumerate(sites):
        for column in found.locals:
            _check_written(site, column[place], column in found.results)
        for column in (*found.parameters, *found.locals):
            _check_captured(site, column[place])
        for column in found.parameters:
            _check_passed(site, column[place], control)
    if found.results and control.jumps:
        jump, name = control.jumps[0], found.results[0][0][1]
        raise sites[0].decline(f"it has `{unparse(jump)}` and also hands on `{name}`", jump)
    return found


def _first_signature(matching: Matching, modules: Modules) -> Signature:
    """Before any path is followed: what is only read is passed, unless the module has it."""
    sites, found = matching.sites, Signature()
    for column in matching.columns:
        if _is_inner(matching, column):
            continue
        written = any(each.binds for each in sites[0].mentions(column[0], inside=True))
        if written:
            _check_one_to_one(matching, column)
        if _is_shared(sites, column, written, modules):
            if written:
                found.globals.append(column)
        else:
            (found.locals if written else found.parameters).append(column)
    return found


def _pairs(sites: Sequence[Site], column: Column) -> Iterator[tuple[Site, Variable]]:
    return zip(sites, column, strict=True)


def _is_inner(matching: Matching, column: Column) -> bool:
    """A variable of a comprehension or function inside the copies."""
    inner = [
        bool(scope and scope not in site.scope.outwards)
        for site, (scope, _) in _pairs(matching.sites, column)
    ]
    if any(inner):
        _check_one_to_one(matching, column)
    return all(inner)


def _check_one_to_one(matching: Matching, column: Column) -> None:
    for place, site in enumerate(matching.sites):
        if Counter(each[place] for each in matching.columns)[column[place]] > 1:
            raise site.decline(f"`{column[place][1]}` plays two parts that differ in another copy")


def _is_shared(sites: Sequence[Site], column: Column, written: bool, modules: Modules) -> bool:
    """Whether the function takes it from its module. A script's own variables are passed."""
    if any(scope and scope.parent for scope, _ in column):
        return False
    if len({modules.origin(site.module, each) for site, each in _pairs(sites, column)}) > 1:
        return False
    site, (scope, name) = sites[0], column[0]
    if scope is None or any(each.scope.parent for each in sites):
        return not written or len(set(column)) == 1
    mentions = site.module.names.variables[column[0]]
    if any(site.module.runs_later(each, scope) for each in mentions):
        return len(set(column)) == 1
    is_data = all(isinstance(each.node, ast.Name) for each in mentions) and not name.isupper()
    bound = all(each.flow.is_bound(name, each.entries) for each in sites)
    return not written and not (is_data and bound)


def _widen(found: Signature, sites: Sequence[Site], control: Control) -> bool:
    """One round. A new parameter is a new use of a variable, which may make it a result."""
    size = len(found.parameters) + len(found.results)
    for column in found.locals:
        is_open = column not in found.results and not control.returns and sites[0].may_end()
        if is_open and any(_is_used_later(found, sites, *pair) for pair in _pairs(sites, column)):
            found.results.append(column)
        site, name = sites[0], column[0][1]
        kept = column in found.results and site.may_end(name)
        if column not in found.parameters and (kept or _comes_in(sites, column)):
            found.parameters.append(column)
    found.results.sort(key=found.locals.index)
    return len(found.parameters) + len(found.results) > size


def _is_used_later(found: Signature, sites: Sequence[Site], site: Site, variable: Variable) -> bool:
    """By the code after `site`, or as an argument of another call of the new function."""
    passing = (s for column in found.parameters for s, v in _pairs(sites, column) if v == variable)
    calls, name = {step for each in passing for step in each.entries}, variable[1]
    return any(name in step.reads or step in calls for step in reach(site.exits, name))


def _comes_in(sites: Sequence[Site], column: Column) -> bool:
    """A variable that has no value before any copy has none in the function either."""

    def may_have_value(site: Site, variable: Variable) -> bool:
        elsewhere = any(each.binds for each in site.mentions(variable, inside=False))
        return elsewhere or _is_repeated(site) or not site.scope.parent

    first = sites[0].reads_first(column[0][1])
    return first and any(may_have_value(*pair) for pair in _pairs(sites, column))


def _is_repeated(site: Site) -> bool:
    return any(isinstance(node, LOOPS) for node in site.enclosing)


def _check_written(site: Site, variable: Variable, returned: bool) -> None:
    scope, name = variable
    if scope is not site.scope:
        kind = "nonlocal" if scope and scope.parent else "global"
        raise site.decline(f"it assigns the {kind} `{name}`, which the new function cannot reach")
    for each in site.mentions(variable, inside=False):
        if site.module.runs_later(each, site.scope):
            raise site.decline(f"it assigns `{name}`, which this function sees too", each.node)
    if site.flow.is_read(name, site.escapes):
        raise site.decline(f"`{name}` is used after an exception or a jump, and would be stale")
    for each in site.mentions(variable, inside=True):
        deleted = isinstance(getattr(each.node, "ctx", None), ast.Del)
        if deleted or (returned and isinstance(each.node, ast.ExceptHandler)):
            raise site.decline(f"it deletes `{name}`", each.node)
        if each.binds and not returned and _is_kept_alive(site, each.node):
            raise site.decline(f"`{name}` would be freed when the function ends", each.node)


def _is_kept_alive(site: Site, target: ast.AST) -> bool:
    value = getattr(site.module.parent[target], "value", target)
    names = (getattr(node, "id", "") or called(node) for node in ast.walk(site.scope.node))
    weak = any(name.startswith(("weakref", "Weak")) for name in names)
    is_left_open = called(value) == "open" and "close" not in map(called, site.nodes)
    has_finaliser = isinstance(value, ast.Call) and "__del__" in site.module.bindings
    return weak or is_left_open or has_finaliser or "Temporary" in called(value)


def _check_captured(site: Site, variable: Variable) -> None:
    """A closure made in the copy would no longer see later assignments."""
    scope, name = variable
    inside = site.mentions(variable, inside=True)
    if not any(site.module.runs_later(each, site.scope) for each in inside):
        return
    every = site.module.assignments(variable)
    later = any(vars(each.node)["lineno"] > site.fragment.end for each in every)
    again = _is_repeated(site) and not all(isinstance(each.node, ast.arg) for each in every)
    if ((later or again) and scope is site.scope) or (scope is not site.scope and len(every) > 1):
        raise site.decline(f"a closure in it holds `{name}`, which is assigned again later")


def _check_passed(site: Site, variable: Variable, control: Control) -> None:
    scope, name = variable
    module = site.module
    if scope is None:
        if name not in _ALWAYS_THERE or name == "super":
            raise site.decline(f"`{name}` may be unbound where it would be passed")
        return
    bindings = module.assignments(variable)
    # The module's own statements run during a copy only while that is suspended.
    is_running = scope.parent or control.yields or control.awaits
    rebound = (
        scope is not site.scope
        and is_running
        and (
            len(bindings) > 1
            or any(isinstance(module.around(each.node, *LOOPS), LOOPS) for each in bindings)
        )
    )
    by_name = not scope.parent and (None, "globals") in module.names.variables
    if rebound or by_name or any(module.runs_later(each, scope) for each in bindings):
        raise site.decline(f"another function assigns `{name}`, so an argument could be stale")
    flow = module.flow(scope)
    if scope is site.scope:
        places = site.entries
    elif scope.parent:
        places = next(flow.after[node] for node in site.around if node in flow.after)
    else:
        places = first_runs(site)
    if not flow.is_bound(name, places):
        raise site.decline(f"`{name}` may be unbound where it would be passed")
