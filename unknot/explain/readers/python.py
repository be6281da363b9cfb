"""Reads a Python file into the model. Comments, docstrings, layout and `pass` leave no trace."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.explain.findings import Place
from unknot.explain.model import (
    Annotation,
    Container,
    ContainerKind,
    Function,
    Statement,
    Variable,
    new_inner,
    new_module,
    one_line,
)
from unknot.explain.readers.python_trees import PythonTrees, parameters_of, sign
from unknot.explain.trees import GLOBAL, NOTHING, Form, Node, SourceFile, member, name
from unknot.program.languages import Language
from unknot.program.spans import Spans, line_range

_Definition = ast.FunctionDef | ast.AsyncFunctionDef


def read_python(file: str, code: str) -> Container:
    tree = parse(code)
    module = new_module(file, code, Language.PYTHON)
    spans = Spans(code)
    trees = PythonTrees(SourceFile(file, spans.lines))
    module.code.block = _PythonReader(file, spans, module, trees).block(tree.body)
    _declare_globals(module)
    return module


@dataclass(frozen=True)
class _PythonReader:
    file: str
    spans: Spans
    home: Container
    """Takes the definitions that are met."""
    trees: PythonTrees

    def block(self, nodes: Sequence[ast.stmt]) -> list[Statement]:
        return [statement for node in nodes for statement in self._statements(node)]

    def _statements(self, node: ast.stmt) -> Iterator[Statement]:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(node)
            case ast.ClassDef():
                self._class(node)
            case ast.Import() | ast.ImportFrom():
                self._imports(node)
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Assign() | ast.AnnAssign():
                yield self._assignment(node)
            case _ if hasattr(node, "body") or isinstance(node, ast.Match):
                yield self._compound(node)
            case _:
                yield self._statement(self._simple(node), node)

    def _simple(self, node: ast.stmt) -> Node:
        match node:
            case ast.Expr(value):
                return self.trees.of(value)
            case ast.AugAssign(target, operator, value):
                return Node(Form.ASSIGN, sign(operator), self.trees.all([target, value]))
            case ast.Return(value):
                return Node(Form.RETURN, "", (self.trees.of(value),))
            case ast.Break() | ast.Continue():
                return Node(Form.JUMP, type(node).__name__.lower())
            case ast.Raise(error, cause):
                return Node(Form.JUMP, "raise", self.trees.all(filter(None, [error, cause])))
            case ast.Global(names) | ast.Nonlocal(names):
                return Node(*GLOBAL, tuple(map(name, names)))
        return self.trees.of(node)

    def _assignment(self, node: ast.Assign | ast.AnnAssign) -> Statement:
        places = self.trees.all(node.targets if isinstance(node, ast.Assign) else [node.target])
        target = Node(Form.SEQUENCE, "=", places) if places[1:] else places[0]
        value = self.trees.of(node.value)
        statement = self._statement(Node(Form.ASSIGN, "", (target, value)), node)
        declared = _text(node.annotation) if isinstance(node, ast.AnnAssign) else ""
        statement.declares = [
            Variable(
                name=each.label,
                place=replace(statement.place, name=each.label),
                type=declared or (_class_made(node.value) if each in places else ""),
                inferred=not declared,
                value=value,
            )
            for each in target.targets()
        ]
        return statement

    def _compound(self, node: ast.stmt) -> Statement:
        of, all_of = self.trees.of, self.trees.all
        label = type(node).__name__
        match node:
            case ast.If(test) | ast.While(test):
                head = Node(Form.IF if isinstance(node, ast.If) else Form.WHILE, "", (of(test),))
                statement = self._statement(head, node, test)
            case ast.For(target, items) | ast.AsyncFor(target, items):
                head = Node(Form.FOR, "" if label == "For" else "async", all_of([target, items]))
                statement = self._statement(head, node, items)
            case ast.With(uses) | ast.AsyncWith(uses):
                pairs = (all_of([use.optional_vars, use.context_expr]) for use in uses)
                head = Node(Form.BLOCK, label, tuple(Node(Form.ASSIGN, "as", p) for p in pairs))
                statement = self._statement(head, node, uses[-1].context_expr)
            case ast.Match(subject, cases):
                statement = self._statement(Node(Form.BLOCK, label, (of(subject),)), node, subject)
                return replace(statement, body=[self._case(case) for case in cases])
            case _:
                return self._try(node)
        statement.body = self.block(node.body)
        statement.orelse = self.block(getattr(node, "orelse", ()))
        return statement

    def _case(self, case: ast.match_case) -> Statement:
        head = Node(Form.BLOCK, "case", self.trees.all([case.pattern, case.guard]))
        statement = self._statement(head, case.pattern, case.guard)
        return replace(statement, body=self.block(case.body))

    def _try(self, node: ast.stmt) -> Statement:
        assert isinstance(node, ast.Try | ast.TryStar)
        body, arms = self.block(node.body), []
        for handler in node.handlers:
            caught = self.trees.of(handler.type), name(handler.name) if handler.name else NOTHING
            place = Place(self.file, handler.lineno, handler.lineno)
            text = one_line(self.spans.lines[handler.lineno - 1])
            arms.append(
                Statement(Node(Form.CATCH, "", caught), place, text, self.block(handler.body))
            )
        for label, nodes in (("else", node.orelse), ("finally", node.finalbody)):
            if block := self.block(nodes):
                arms.append(Statement(Node(Form.BLOCK, label), block[0].place, f"{label}:", block))
        place = Place(self.file, node.lineno, node.lineno)
        return Statement(Node(Form.BLOCK, type(node).__name__), place, "try:", body, arms)

    def _statement(
        self, head: Node, node: ast.stmt | ast.pattern, last: ast.expr | None = None
    ) -> Statement:
        final = last or node
        text = self.spans.code[self.spans.of(node)[0] : self.spans.of(final)[1]]
        place = Place(self.file, node.lineno, line_range(final)[1])
        return Statement(head, place, one_line(text), file=self.trees.file)

    def _imports(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            origin = name(alias.name)
            if isinstance(node, ast.ImportFrom):
                origin = member(alias.name, name("." * node.level + (node.module or "")))
            bound = alias.asname or alias.name
            key = f"{origin.children[0].label}.*" if bound == "*" else bound
            statement = self.home.module.imports[key] = self._statement(origin, node)
            self.home.code.imports[key.partition(".")[0] if key[-1] != "*" else key] = statement

    def _function(self, node: _Definition) -> None:
        found = parameters_of(node)
        annotations = self._annotations(node.decorator_list)
        trees = self.trees
        is_static = any(each.name == "staticmethod" for each in annotations)
        first = found[0][0].arg if found else ""
        if self.home.is_class and found and not found[0][2] and (not is_static or first == "self"):
            trees = PythonTrees(trees.file, found.pop(0)[0].arg)
        last = max([node.lineno, *(arg.lineno for arg, _, _ in found)])
        function = Function(
            name=node.name,
            place=Place(self.file, node.lineno, last, node.name),
            extent=self._extent(node),
            owner=self.home,
            type=_text(node.returns),
            modifiers=("async",) if isinstance(node, ast.AsyncFunctionDef) else (),
            annotations=annotations,
            parameters=[self._parameter(*each, node.args) for each in found],
            has_wrong_self=self.home.is_class and first == ("self" if is_static else ""),
            doc=ast.get_docstring(node) or "",
            is_constructor=node.name == "__init__",
        )
        inner = new_inner(function, node.name)
        function.block = replace(self, home=inner, trees=trees).block(node.body)
        function.imports = inner.code.imports
        function.inner = inner if inner.functions or inner.children else None
        self.home.functions.append(function)

    def _parameter(
        self, arg: ast.arg, default: ast.expr | None, star: str, among: ast.arguments
    ) -> Variable:
        place = Place(self.file, arg.lineno, arg.lineno, arg.arg)
        value = self.trees.of(default)
        return Variable(
            name=arg.arg,
            place=place,
            type=_text(arg.annotation),
            value=value,
            star=star,
            is_keyword_only=arg in among.kwonlyargs,
        )

    def _class(self, node: ast.ClassDef) -> None:
        bases = [_text(base) for base in (*node.bases, *node.keywords)]
        head = Place(self.file, node.lineno, node.lineno, node.name)
        made = self.home.add_child(ContainerKind.CLASS, head, self._extent(node))
        made.bases = tuple(base for base in bases if base != "object")
        made.annotations = self._annotations(node.decorator_list)
        made.code.block = replace(self, home=made).block(node.body)
        _declare_fields(made)

    def _annotations(self, decorators: list[ast.expr]) -> tuple[Annotation, ...]:
        found = []
        for each in decorators:
            called = _text(each.func if isinstance(each, ast.Call) else each)
            place = Place(self.file, *line_range(each), called)
            found.append(
                Annotation(called, self.trees.of(each), one_line(f"@{_text(each)}"), place)
            )
        return tuple(found)

    def _extent(self, node: _Definition | ast.ClassDef) -> Place:
        return Place(self.file, *line_range(node), node.name)


def _text(node: ast.AST | None) -> str:
    return unparse(node) if node else ""


def _class_made(value: ast.expr | None) -> str:
    """By the convention that only classes are named in CapWords."""
    match value:
        case ast.Call(ast.Name(last) | ast.Attribute(attr=last) as callee) if last[0].isupper():
            return _text(callee)
    return ""


def _declare_fields(made: Container) -> None:
    for statement in made.code.block:
        for variable in statement.declares:
            made.attributes.setdefault(variable.name, variable)
    for method in sorted(made.functions, key=lambda each: not each.is_constructor):
        for statement in method.body.all:
            fields = {each.label for each in statement.binds if each.is_field}
            for variable in statement.declares:
                if variable.name in fields:
                    made.attributes.setdefault(variable.name, variable)


def _declare_globals(module: Container) -> None:
    """What only a script's own top level works with is a variable, and the rest an attribute."""
    shared, top = module.used_by_functions, module.code.body
    for statement in top.block:
        for variable in statement.declares:
            node = name(variable.name)
            is_constant = variable.name.isupper() and len(variable.name) > 1
            if is_constant or node in shared or len(top.uses.get(node, ())) == 1:
                module.attributes.setdefault(variable.name, variable)
