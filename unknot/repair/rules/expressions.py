"""Changes within an expression: operators, numbers, conversions and calls."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from unknot.repair.rules.program import BuggyProgram, Mutant

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Lt: "<= > >= == !=",
    ast.LtE: "< >= > ==",
    ast.Gt: ">= < <= == !=",
    ast.GtE: "> <= < ==",
    ast.Eq: "!= <= >= < > in",
    ast.NotEq: "== < >",
    ast.In: "not_in ==",
    ast.NotIn: "in !=",
    ast.Is: "==",
    ast.IsNot: "!=",
    ast.Add: "- * ,",
    ast.Sub: "+",
    ast.Mult: "+ ** /",
    ast.Div: "// % *",
    ast.FloorDiv: "/ %",
    ast.Mod: "// /",
    ast.Pow: "*",
    ast.BitXor: "**",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.And: "or",
    ast.Or: "and",
}
_SIDES = (ast.BinOp, ast.Compare, ast.Subscript, ast.Return, ast.Assign, ast.AugAssign, ast.Call)


def mutants(program: BuggyProgram) -> Iterator[Mutant]:
    for node, parent in program.expressions:
        is_callee = isinstance(parent, ast.Call) and parent.func is node
        if not is_callee and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            for rule in (_operators, _constants, _parts, _calls, _wrapped, _inputs, _conditions):
                yield from rule(program, node, parent)


def _operators(program: BuggyProgram, node: ast.expr, _: ast.AST) -> Iterator[Mutant]:
    operators: list[ast.AST]
    match node:
        case ast.Compare(left, ops, others):
            sides, operators = [left, *others], [*ops]
        case ast.BinOp(left, op, right):
            sides, operators = [left, right], [op]
        case ast.BoolOp(logic, sides):
            operators = [logic] * (len(sides) - 1)
        case _:
            return
    for left, right, operator in zip(sides, sides[1:], operators, strict=False):
        for rank, new in enumerate(_OPERATORS.get(type(operator), "").split()):
            yield program.between(1 + rank / 4, left, right, new.replace("_", " "))


def _constants(program: BuggyProgram, node: ast.expr, parent: ast.AST) -> Iterator[Mutant]:
    match node:
        case ast.Constant(bool() | None as value):
            new = [other for other in ("True", "False", "0", "[]") if other != str(value)]
        case ast.Constant(int(value)) if isinstance(parent, ast.UnaryOp):
            new = [str(value + 1), str(abs(value - 1))]
        case ast.Constant(int(value)):
            new = [
                str(n) for n in dict.fromkeys((value + 1, value - 1, 0, 1, -value)) if n != value
            ]
            yield from (program.put(2.5, node, name) for name in program.variables_at(node.lineno))
        case ast.Constant(str(value)) if value.title() in ("True", "False") or value.isdigit():
            new = [value.title()]
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            new = ["[]", "()", "{}", "0"]
        case ast.Tuple([ast.Name(name), ast.Call() as call]):
            new = [f"{name}.{program.text(call)}"]
        case ast.List(items) | ast.Tuple(items):
            inner = ", ".join(map(program.text, items))
            new = [f"[{inner}]", f"({inner},)" if len(items) == 1 else f"({inner})"]
        case _:
            return
    yield from (program.put(1.2 + rank / 5, node, text) for rank, text in enumerate(new))


def _parts(program: BuggyProgram, node: ast.expr, _: ast.AST) -> Iterator[Mutant]:
    """A part in place of the whole, or the parts in another order."""
    parts: list[ast.expr] = []
    match node:
        case ast.BinOp(left, op, right):
            parts = [left, right]
            if isinstance(op, ast.Add | ast.Sub):
                sign = "+" if isinstance(op, ast.Add) else "-"
                yield program.put(2, node, f"{program.atom(right)} {sign} {program.atom(left)}")
        case ast.BoolOp(_, parts) | ast.Call(_, parts):
            pass
        case ast.UnaryOp(_, part) | ast.List([part]):
            parts = [part]
        case ast.Subscript(part, index):
            parts = [part, index]
            yield program.put(2.5, node, f"{program.atom(part)}({program.text(index)})")
    yield from (program.put(2, node, program.text(part)) for part in parts)


def _calls(program: BuggyProgram, node: ast.expr, _: ast.AST) -> Iterator[Mutant]:
    if isinstance(node, ast.Attribute):
        yield program.put(1, node, program.text(node) + "()")
    if not isinstance(node, ast.Call):
        return
    callee = program.text(node.func)
    given = [*map(program.text, node.args), *map(program.text, node.keywords)]
    lists = [given[:at] + given[at + 1 :] for at in range(len(given))]
    if len(node.args) == 2:
        lists.append(given[::-1])
    name = callee.rpartition(".")[2]
    more = {"sort": ["reverse=True"], "sorted": ["reverse=True"], "print": ['end=""', 'sep=""']}
    lists += [[*given, extra] for extra in more.get(name, ())]
    if name == "print" and given:
        lists += [[*given, 'end=" "'], ["*" + given[0], *given[1:]]]
    elif name == "range" and len(given) == 1:
        lists.append(["1", *given])
    elif name == "split":
        lists += [[repr(mark)] for mark in _separators(program)]
    yield from (program.put(1.6, node, f"{callee}({', '.join(each)})") for each in lists)
    if len(given) == 1:
        yield program.put(2, node, f"{callee}[{given[0]}]")
    if isinstance(node.func, ast.Attribute):
        owner = program.text(node.func.value)
        yield program.put(2, node, owner)
        if plain := {"sort": "sorted({})", "reverse": "{}[::-1]"}.get(name):
            yield program.put(1.5, node, plain.format(", ".join([owner, *given])))


def _separators(program: BuggyProgram) -> list[str]:
    marks = Counter(m for test in program.shown for m in set(re.findall(r"[^\w\n]", test.given)))
    return [mark for mark, _ in marks.most_common(2)]


def _wrapped(program: BuggyProgram, node: ast.expr, parent: ast.AST) -> Iterator[Mutant]:
    """Off by one, the wrong type, or the item for the collection."""
    if not isinstance(node, ast.Name | ast.Call | ast.Subscript | ast.BinOp):
        return
    forms = {}
    if isinstance(parent, ast.For | ast.comprehension):
        forms = {"range(len({}))": 1.5, "range({})": 1.5, "{}[:]": 1.5, "{}[::-1]": 2.5}
    elif isinstance(parent, (*_SIDES, ast.Slice)):
        forms = {"int({})": 1.8, "str({})": 2.2, "len({})": 2.8, "float({})": 3}
        in_range = isinstance(parent, ast.Call) and program.text(parent.func) == "range"
        is_bound = in_range or isinstance(
            parent, ast.Subscript | ast.Slice | ast.Return | ast.Compare
        )
        forms |= dict.fromkeys(("{} + 1", "{} - 1"), 1.6 if is_bound else 3)
        forms |= dict.fromkeys(("{}[0]", "{}[1]", "{}[-1]", "[{}]"), 2.8)
    if isinstance(parent, ast.Return | ast.Assign | ast.AugAssign):
        forms |= dict.fromkeys(("list({})", "tuple({})", "{}[::-1]", "({},)", "abs({})"), 2.6)
    for form, cost in forms.items():
        text = program.atom(node) if form.startswith("{}[") else program.text(node)
        yield program.put(cost, node, form.format(text))


def _inputs(program: BuggyProgram, node: ast.expr, parent: ast.AST) -> Iterator[Mutant]:
    """An example's value in place of reading it, or text that was read and not tidied."""
    if isinstance(node, ast.Constant) and isinstance(parent, ast.Assign):
        if any(str(node.value) in test.given for test in program.shown) and node.value:
            read = {int: "int(input())", float: "float(input())"}.get(type(node.value), "input()")
            yield program.put(1.5, node, read)
    elif "input" in program.code and (
        isinstance(node, ast.Subscript) or program.text(node).startswith("input(")
    ):
        if program.text(node) == "input()":
            yield program.put(2.5, node, "str(int(input()))")
        for method, cost in (("strip", 2.5), ("split", 3), ("lower", 3)):
            yield program.put(cost, node, f"{program.atom(node)}.{method}()")


def _conditions(program: BuggyProgram, node: ast.expr, parent: ast.AST) -> Iterator[Mutant]:
    """The opposite, or a guard against nothing there or nothing found."""
    if not isinstance(parent, ast.If | ast.While | ast.IfExp) or parent.test is not node:
        return
    text = program.atom(node) if isinstance(node, ast.BoolOp) else program.text(node)
    yield program.put(2, node, f"not {text}")
    for name in dict.fromkeys(each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
        if re.search(rf"\b{name}\s*=.*\.r?find\(", program.code):
            yield program.put(1.8, node, f"{text} and {name} != -1")
            yield program.put(2.2, node, f"{text} or {name} == -1")
        if f"{name}[" in text:
            yield program.put(2, node, f"{name} and {text}")
            yield program.put(2, node, f"not {name} or {text}")
