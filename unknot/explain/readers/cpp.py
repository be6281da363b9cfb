"""Reads one C++ file into the model. No header is opened and no macro expanded."""

import re
from dataclasses import dataclass, replace

from tree_sitter import Node as Syntax

from unknot.explain.model import (
    Container,
    ContainerKind,
    Function,
    Statement,
    Variable,
    new_inner,
    new_module,
    one_line,
)
from unknot.explain.readers.cpp_statements import (
    CLASSES,
    CONDITIONALS,
    Statements,
    annotations,
    branches,
    parameter,
    place_of,
    variable,
)
from unknot.explain.readers.cpp_syntax import declarator, modifiers, parse_cpp, parts, spelled
from unknot.explain.trees import NOTHING, Form, Node, SourceFile, name
from unknot.program.languages import Language

PROTOTYPE = "prototype"
"""The `doc` of a function that is declared without a body."""
_FUNCTIONS = ("function_declarator", "operator_cast")
_CONSTANTS = ("enumerator", "preproc_def", "preproc_function_def", "alias_declaration")
_IGNORED = frozenset(
    {"preproc_include", "preproc_call", "using_declaration", "template_parameter_list"}
    | {"requires_clause", "string_literal"}
)
_TRANSPARENT = frozenset({"template_declaration", "linkage_specification", "declaration_list"})


def read_cpp(file: str, code: str) -> Container:
    """Methods that are defined outside their class keep their qualified names, for `link`."""
    root = parse_cpp(code)
    module = new_module(file, code, Language.CPP)
    module.has_own_headers = bool(re.search(r'^\s*#\s*include\s*"', code, re.MULTILINE))
    _CppReader(SourceFile(file, code.split("\n")), module).members(parts(root))
    return module


@dataclass
class _CppReader:
    file: SourceFile
    home: Container
    access: str = ""

    def members(self, nodes: list[Syntax]) -> None:
        for node in nodes:
            self._member(node)

    def _member(self, node: Syntax) -> None:
        if node.type in _TRANSPARENT | CONDITIONALS:
            self.members(branches(node))
        elif node.type == "access_specifier":
            self.access = spelled(node)
        elif node.type == "namespace_definition":
            self._namespace(node)
        elif node.type == "friend_declaration":
            self.members([each for each in parts(node) if each.type == "function_definition"])
        elif node.type in CLASSES:
            self._class(node)
        elif node.type in ("function_definition", "declaration", "field_declaration"):
            self._declaration(node)
        elif node.type in _CONSTANTS:
            self._constant(node)
        elif node.type not in _IGNORED:
            self._other(node)

    def _other(self, node: Syntax) -> None:
        base = node.child_by_field_name("type")
        if node.type == "type_definition" and base and base.child_by_field_name("body"):
            self._class(base, spelled(node.child_by_field_name("declarator")))
        else:
            self.home.code.block += Statements(self.file, self._class).read(node)

    def _declaration(self, node: Syntax) -> None:
        variables = []
        for each in node.children_by_field_name("declarator"):
            core = declarator(each).core
            if core and (core.type in _FUNCTIONS or node.type == "function_definition"):
                self._function(node, each, core)
            else:
                variables.append(each)
        for statement in Statements(self.file, self._class).declarations(node, variables):
            self._declare(statement)

    def _constant(self, node: Syntax) -> None:
        """An enumerator, a macro or an alias. A macro without a value only guards a header."""
        word, *rest = parts(node)
        if rest or node.type == "enumerator":
            value = Node(Form.LITERAL, spelled(*rest)) if rest else NOTHING
            place = place_of(self.file, node)
            declared = Variable(
                name=spelled(word), place=replace(place, name=spelled(word)), value=value
            )
            head = Node(Form.ASSIGN, "", (name(declared.name), value))
            self._declare(Statement(head, place, one_line(spelled(node)), declares=[declared]))

    def _declare(self, statement: Statement) -> None:
        self.home.code.block.append(statement)
        for declared in statement.declares:
            declared.access = self.access
            self.home.attributes.setdefault(declared.name, declared)

    def _namespace(self, node: Syntax) -> None:
        home = self.home
        for word in filter(None, spelled(node.child_by_field_name("name")).split("::")):
            same = (c for c in home.children if (c.kind, c.name) == (ContainerKind.NAMESPACE, word))
            home = next(same, None) or self._container(ContainerKind.NAMESPACE, word, node, home)
        _CppReader(self.file, home).members(parts(node.child_by_field_name("body")))

    def _class(self, node: Syntax, alias: str = "") -> None:
        if not (body := node.child_by_field_name("body")):
            return
        kind = ContainerKind(node.type.removesuffix("_specifier"))
        word = spelled(node.child_by_field_name("name")) or alias or f"(unnamed {kind})"
        made = self._container(kind, word, node, self.home)
        made.access, made.modifiers = self.access, modifiers(node)
        made.annotations = annotations(self.file, node)
        listed = (each for c in node.children if c.type == "base_class_clause" for each in parts(c))
        made.bases = tuple(spelled(each) for each in listed if each.type != "access_specifier")
        access = "private" if kind is ContainerKind.CLASS else "public"
        _CppReader(self.file, made, access).members(parts(body))

    def _container(
        self, kind: ContainerKind, word: str, node: Syntax, home: Container
    ) -> Container:
        head = place_of(self.file, node, node.child_by_field_name("name") or node.children[0], word)
        return home.add_child(kind, head, place_of(self.file, node, name=word))

    def _function(self, node: Syntax, declared: Syntax, core: Syntax) -> None:
        word, head = _name_and_head(core)
        listed = parts(head.child_by_field_name("parameters")) if head else []
        body = node.child_by_field_name("body") or _child(node, "try_statement")
        is_macro = word.isupper() and not node.child_by_field_name("type")
        if body and is_macro and not self.home.is_class:  # as `TEST(Suite, Case)`
            word, listed = f"{word}({', '.join(map(spelled, listed))})", []
        returns = variable(self.file, node, declared, NOTHING)
        trailing = _child(head, "trailing_return_type")
        clauses = (c for c in parts(node) if c.type.endswith(("method_clause", "virtual_clause")))
        function = Function(
            name=word,
            place=place_of(self.file, node, core, word.rpartition("::")[2]),
            extent=place_of(self.file, node, name=word.rpartition("::")[2]),
            owner=self.home,
            type=spelled(parts(trailing)[0]) if trailing else returns.type,
            access=self.access,
            modifiers=(
                *returns.modifiers,
                *(modifiers(head) if head else ()),
                *(spelled(clause).rstrip(";") for clause in clauses),
                *(["=0"] if node.child_by_field_name("default_value") else []),
            ),
            annotations=annotations(self.file, node),
            parameters=[parameter(self.file, each) for each in listed if spelled(each) != "void"],
            doc="" if node.type == "function_definition" else PROTOTYPE,
        )
        self._fill(function, node, body)
        self.home.functions.append(function)

    def _fill(self, function: Function, node: Syntax, body: Syntax | None) -> None:
        inner = new_inner(function, function.place.name)
        statements = Statements(self.file, _CppReader(self.file, inner)._class)
        if initializers := _child(node, "field_initializer_list"):
            function.block += statements.initializers(initializers)
        function.block += statements.block(body)
        function.inner = inner if inner.children else None


def _child(node: Syntax | None, kind: str) -> Syntax | None:
    return next((child for child in parts(node) if child.type == kind), None)


def _name_and_head(core: Syntax) -> tuple[str, Syntax | None]:
    """The head holds the parameters and what follows them."""
    if core.type == "function_declarator":
        return spelled(core.child_by_field_name("declarator")), core
    head: Syntax | None = core  # a conversion, as `X::operator int() const`
    while head and head.type != "abstract_function_declarator":
        head = parts(head)[-1] if parts(head) else None
    return spelled(core).removesuffix(spelled(head)), head
