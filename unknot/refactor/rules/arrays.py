"""An expression on one element or row, rewritten for the whole array or table at once."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from unknot.program.nodes import called, names
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.patterns import occurrences
from unknot.refactor.rules.subject import Subject

_ELEMENTWISE = {"sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "floor", "ceil"}
_ELEMENTWISE |= {"square", "absolute", "sign", "isnan", "radians", "degrees"}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


def library(program: Subject, module: str) -> str | None:
    """The name under which the program imports it."""
    aliases = (alias for node in program.every(ast.Import) for alias in node.names)
    return next((alias.asname or module for alias in aliases if alias.name == module), None)


@dataclass(frozen=True)
class Sweep:
    """A loop, or loops in each other, that visit each element of some arrays or each row."""

    program: Subject
    wholes: Mapping[str, ast.expr]
    """By the loop's variable: the array whose element it is."""
    index: ast.expr | None = None
    """What stands in the brackets of an element, as `i` or `i, j`."""
    table: ast.expr | None = None
    row: str = ""

    @property
    def variables(self) -> set[str]:
        return {*self.wholes, self.row, *(names(self.index) if self.index else ())}

    def whole(self, node: ast.expr) -> str | None:
        """None unless it depends on the element, and only in ways that arrays have too."""
        return self.value(node) if names(node) & self.variables else None

    def value(self, node: ast.expr) -> str | None:
        """As `whole`, or one value for all elements."""
        if not names(node) & self.variables:
            return self.program.text(node) if self.program.is_pure(node) else None
        if (element := self._element(node)) or not (parts := _operands(node)):
            return element
        texts = [self.value(part) for part in parts]
        if None in texts:
            return None
        return self._joined(node, dict(zip(parts, map(str, texts), strict=True)))

    def _joined(self, node: ast.expr, texts: dict[ast.expr, str]) -> str | None:
        program, numpy = self.program, library(self.program, "numpy")
        match node:
            case ast.BoolOp(op):
                sign = " & " if isinstance(op, ast.And) else " | "
                return grouped(sign.join(map(grouped, texts.values())))
            case ast.UnaryOp(ast.Not(), operand):
                return grouped(f"~{grouped(texts[operand])}")
            case ast.IfExp():
                return numpy and f"{numpy}.where({', '.join(texts.values())})"
            case ast.Call(ast.Attribute(ast.Name("math"), name), [argument]):
                return numpy and f"{numpy}.{name}({texts[argument]})"
        return program.text(node, texts)

    def _element(self, node: ast.expr) -> str | None:
        program = self.program
        match node:
            case ast.Name(name) if name in self.wholes:
                return program.text(self.wholes[name])
            case ast.Subscript(ast.Name(self.row) as row, ast.Constant(str())) if self.table:
                return program.text(node, {row: program.text(self.table)})
            case ast.Attribute(ast.Name(self.row), column) if self.table and column != "name":
                return f"{program.text(self.table)}[{program.quoted(column)}]"
        owner = self.owner(node)
        return program.text(owner) if owner else None

    def owner(self, node: ast.expr) -> ast.expr | None:
        """The array, if `node` is its element at the index, as `a[i, j]` or `a[i][j]`."""
        wanted = self.index.elts if isinstance(self.index, ast.Tuple) else [self.index]
        places: list[ast.expr] = []
        while isinstance(node, ast.Subscript) and len(places) < len(wanted):
            places[:0] = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            node = node.value
        fits = self.index and [*map(ast.dump, places)] == [
            ast.dump(each) for each in wanted if each
        ]
        return node if fits and not names(node) & self.variables else None


def sweep_of(program: Subject, loops: list[ast.For] | list[ast.comprehension]) -> Sweep | None:
    first = loops[0]
    if all(isinstance(each.target, ast.Name) and _counts_elements(program, each) for each in loops):
        indexes = [ast.Name(vars(each.target)["id"], ast.Load()) for each in loops]
        return Sweep(program, {}, ast.Tuple([*indexes], ast.Load()) if loops[1:] else indexes[0])
    if loops[1:]:
        return None
    match first.target, first.iter:
        case ast.Tuple([ast.Name(label), ast.Name(row)]), ast.Call(
            ast.Attribute(table, "iterrows")
        ):
            return Sweep(program, {}, ast.Name(label, ast.Load()), table, row)
        case ast.Name(row), ast.Call(ast.Attribute(table, "itertuples")):
            return Sweep(program, {}, None, table, row)
        case ast.Tuple(items), ast.Call(ast.Name("zip"), sources) if len(items) == len(sources):
            pairs = zip(items, sources, strict=True)
            return Sweep(program, {getattr(item, "id", ""): source for item, source in pairs})
        case ast.Name(item), ast.Name() | ast.Subscript() | ast.Attribute():
            return Sweep(program, {item: first.iter})
    return None


def _counts_elements(program: Subject, loop: ast.For | ast.comprehension) -> bool:
    sizes = ("range(len(A))", "range(A.shape[N])", "range(A.size)", "range(N)")
    return program.fits(loop.iter, *sizes) and not occurrences(loop.target, loop.iter)


def _operands(node: ast.expr) -> list[ast.expr]:
    """Empty unless the operation works on whole arrays as it does on numbers."""
    match node:
        case ast.BinOp(left, op, right) if not isinstance(op, ast.MatMult):
            return [left, right]
        case ast.UnaryOp(_, operand):
            return [operand]
        case ast.Compare(left, [op], [right]) if isinstance(op, _ORDERINGS):
            return [left, right]
        case ast.BoolOp(_, values):
            return values
        case ast.IfExp(test, body, orelse):
            return [test, body, orelse]
        case ast.Call(function, [argument], []):
            is_known = isinstance(function, ast.Attribute) and called(node) in _ELEMENTWISE
            return (
                [argument] if is_known or ast.dump(function) == "Name(id='abs', ctx=Load())" else []
            )
    return []
