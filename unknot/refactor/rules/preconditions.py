"""The preconditions that rules share. Each gives a `Safety`, which the rule puts in its edit."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial

from unknot.program.effects import CONSUMERS, failure_points
from unknot.program.facts import facts
from unknot.program.nodes import (
    Code,
    called,
    contains,
    is_literal,
    last_name,
    names,
    nodes_of,
    number_value,
    root_name,
    walk,
)
from unknot.program.reasoning import ORDERED, Fact, Ordered, outcome_of
from unknot.program.types import IMMUTABLE, NUMBERS
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.patterns import occurrences
from unknot.refactor.rules.subject import Place, Subject

_ARRAYS = ("numpy", "pandas", "torch", "sympy", "scipy")
_HARMLESS_SPECIALS = ("__init__", "__str__", "__repr__")
_OF_MANY_CLASSES = ("get", "join", "count", "index", "find", "copy")
_ALTER_NOTHING = ("print", "input")


def proven_if(holds: object) -> Safety:
    return Safety.SAFE if holds else Safety.UNPROVEN


def unless(hazard: object) -> Safety:
    return Safety.UNSAFE if hazard else Safety.SAFE


def in_context(program: Subject, place: Place) -> Safety:
    """What holds for every rule. Arrays and special methods give operators other meanings."""
    own = [node.name for node in program.every(ast.FunctionDef) if node.name.startswith("__")]
    modules = [node.module or "" for node in program.every(ast.ImportFrom)]
    modules += [alias.name for alias in program.every(ast.alias)]
    is_plain = all(name in _HARMLESS_SPECIALS for name in own) and not program.sees_variables
    is_plain = is_plain and not any(name.startswith(_ARRAYS) or name == "*" for name in modules)
    has_properties = (None, "property") in program.names.variables
    whole = program.statement_of(place) if isinstance(place, ast.expr) else place
    suspects = [whole.test] if hasattr(whole, "test") and whole is not place else [whole]
    return min(
        proven_if(is_plain and not has_properties),
        unless(any(_has_fixed_operand(program, each) for each in nodes_of(suspects, ast.BoolOp))),
    )


def _has_fixed_operand(program: Subject, test: ast.BoolOp) -> bool:
    """`answer == "y" or "Y"` is a mistake, which a tidier form would make harder to see."""
    is_question = program.is_tested(test) or contains(test.values[0], ast.Compare)
    return is_question and any(map(is_literal, test.values))


# Types and values


def of_kind(program: Subject, value: ast.expr, *kinds: type) -> Safety:
    kind = program.kind(value)
    return Safety.UNPROVEN if kind is None else unless(kind not in kinds)


def is_built_in(program: Subject, value: ast.expr, method: str, kind: type) -> bool:
    """Whether the method is likely to be that of the built-in kind, and not a student's own."""
    known = program.kind(value)
    return known is kind or not (known or program.inference.is_own_member(method))


def of_item_kind(program: Subject, collection: ast.expr, *kinds: type) -> Safety:
    """Items of other types that cannot change, such as floats and tuples, are left to the gate."""
    kind = program.item_kind(collection)
    return min(proven_if(kind in kinds), unless(kind in (list, dict, set, object)))


def may_be_none(program: Subject, value: ast.expr) -> bool:
    """Whether the program itself gives this variable or attribute None somewhere."""
    if program.kind(value) or not (name := last_name(value)):
        return False
    given = [
        (parameter.arg, default)
        for listed in program.every(ast.arguments)
        for parameter, default in zip(listed.args[::-1], listed.defaults[::-1], strict=False)
    ]
    given += [
        (last_name(x), line.value) for line in program.every(ast.Assign) for x in line.targets
    ]
    values = (each for target, each in given if target == name)
    return any(program.fits(each, "None", "D.get(K)") for each in values)


def ordered(program: Subject, *values: ast.expr) -> Safety:
    """Whether `not a < b` means `a >= b`. It does not for sets, or for `float("nan")`."""
    is_likely = all(_likely_kind(program, value) in ORDERED for value in values)
    return min(unless(not is_likely), proven_if(all(program.kind(x) in ORDERED for x in values)))


def _likely_kind(program: Subject, value: ast.expr) -> type | None:
    kind = program.kind(value)
    if kind is None:
        return int if isinstance(getattr(value, "op", None), ast.Mod) else Ordered
    may_be_nan = kind is float and (None, "float") in program.names.variables
    return Ordered if kind is float and not may_be_nan else kind


def settled(program: Subject, test: ast.expr, known: Sequence[Fact]) -> tuple[bool | None, Safety]:
    """The outcome that the facts leave for `test`, if only one, and how sure that is."""
    likely = outcome_of(test, known, partial(_likely_kind, program))
    if likely is None or not program.is_pure(test):
        return None, Safety.UNSAFE
    is_sure = outcome_of(test, known, program.kind) is likely
    tests = [test, *(fact for fact, _ in known if names(fact) & names(test))]
    return likely, proven_if(is_sure and _are_values(program, tests))


def _are_values(program: Subject, code: Code) -> bool:
    """Whether its variables surely keep their values while other variables' values are altered."""
    variables = [node for node in nodes_of(code, ast.Name) if program.is_shadowed(node)]
    return all(program.kind(variable) in IMMUTABLE for variable in variables)


def not_negative(program: Subject, number: ast.expr) -> Safety:
    if (value := number_value(number)) is not None:
        return unless(value < 0)
    test = ast.Compare(number, [ast.GtE()], [ast.Constant(0)])
    if outcome_of(test, facts(program, number), program.kind):
        return Safety.SAFE
    # A number that the program works out or reads may be anything. Tests give a parameter's.
    is_given = all(
        isinstance(x, ast.arg)
        for n in nodes_of(number, ast.Name)
        for x in program.inference.reaching(n)
    )
    is_length = program.fits(program.origin(number), "len(S)")
    return min(
        unless(not (is_length or is_given) or contains(number, ast.Sub, ast.USub)), Safety.UNPROVEN
    )


# Order of evaluation


def skippable(program: Subject, code: Code) -> Safety:
    """Whether it may be worked out less often, more often, or at another moment."""
    first = next(walk(code), None)
    is_guarded = first is not None and program.is_guarded(first)
    if not program.is_pure(code) or (is_guarded and failure_points(code)):
        return Safety.UNSAFE
    if any(root_name(each) and program.kind(each) is Iterator for each in nodes_of(code, ast.expr)):
        return Safety.UNSAFE  # going through it uses it up
    is_doubtful = any(_may_have_effect(program, call) for call in nodes_of(code, ast.Call))
    return proven_if(not is_doubtful and (not is_guarded or _are_values(program, code)))


def _may_have_effect(program: Subject, call: ast.Call) -> bool:
    """A value of unknown type may be an iterator, or have a method with a familiar name."""
    is_own = isinstance(call.func, ast.Name) and program.is_shadowed(call.func)
    suspects = list(call.args) if is_own or called(call) in CONSUMERS else []
    if isinstance(call.func, ast.Attribute) and call.func.attr in _OF_MANY_CLASSES:
        suspects.append(call.func.value)
    return any(root_name(each) and program.kind(each) is None for each in suspects)


def eager(program: Subject, values: Sequence[ast.expr], done: Code = ()) -> Safety:
    """Whether they may be worked out where a test used to skip them. `done` has already been."""
    points = (point for point in failure_points(values) if isinstance(point, ast.expr))
    if not program.is_pure(values) or not all(occurrences(point, done) for point in points):
        return Safety.UNSAFE
    tested = names(done) if occurrences(ast.Constant(None), done) else set()
    if any(root_name(each) & tested for each in nodes_of(values, ast.Attribute)):
        return Safety.UNSAFE  # None has no such attribute
    if not all(_is_bound(program, name) for name in nodes_of(values, ast.Name)):
        return Safety.UNSAFE
    return proven_if(all(occurrences(x, done) or _cannot_fail(program, x) for x in values))


def _is_bound(program: Subject, name: ast.Name) -> bool:
    statement = program.statement_of(name)
    scope = program.scope_of(statement)
    if program.names.variable_at[name][0] is not scope or isinstance(name.ctx, ast.Store):
        return True
    flow = program.flow(scope)
    return flow.is_bound(name.id, flow.before[statement])


def _cannot_fail(program: Subject, value: ast.expr) -> bool:
    match value:
        case ast.Tuple(parts) | ast.List(parts):
            return all(_cannot_fail(program, part) for part in parts)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
            return all(
                program.kind(x) in NUMBERS and _cannot_fail(program, x) for x in (left, right)
            )
    return is_literal(value) or isinstance(value, ast.Name)


def undisturbed(program: Subject, read: Code, by: Code) -> Safety:
    """Whether `read` gives the same after `by` has run. Two parameters may be one list."""
    if names(read) & program.changed(by):
        return Safety.UNSAFE
    calls = [call for call in program.impure_calls(by) if called(call) not in _ALTER_NOTHING]
    holders = [getattr(call.func, "value", call) for call in calls]
    stores: list[ast.Subscript | ast.Attribute] = nodes_of(by, ast.Subscript, ast.Attribute)
    holders += [node.value for node in stores if not isinstance(node.ctx, ast.Load)]
    holders += [node.target for node in nodes_of(by, ast.AugAssign)]
    is_apart = all(program.kind(x) in IMMUTABLE or program.is_new(x) for x in holders)
    return proven_if(_are_values(program, read) or (is_apart and not contains(by, ast.Yield)))
