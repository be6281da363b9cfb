"""C++ statements and variables in the model."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node as Syntax

from unknot.explain.findings import Place
from unknot.explain.model import Annotation, Statement, Variable, one_line
from unknot.explain.readers.cpp_syntax import declarator, modifiers, parts, spelled, text
from unknot.explain.readers.cpp_trees import CppTrees
from unknot.explain.trees import NOTHING, Form, Node, SourceFile, member, name

CLASSES = frozenset(f"{kind}_specifier" for kind in ("class", "struct", "union", "enum"))
CONDITIONALS = frozenset(f"preproc_{kind}" for kind in ("if", "ifdef", "else", "elif", "elifdef"))
_PLAIN_BLOCKS = {"compound_statement", "case_statement", "labeled_statement", *CONDITIONALS}
_HEADS = {
    "if_statement": Form.IF,
    "while_statement": Form.WHILE,
    "for_range_loop": Form.FOR,
    **dict.fromkeys(("for_statement", "do_statement", "switch_statement"), Form.BLOCK),
}


def place_of(file: SourceFile, node: Syntax, last: Syntax | None = None, name: str = "") -> Place:
    start, (row, column) = node.start_point.row, (last or node).end_point
    return Place(file.path, start + 1, max(start + 1, row + 1 if column else row), name)


def annotations(file: SourceFile, node: Syntax) -> tuple[Annotation, ...]:
    lists = (child for child in node.children if child.type == "attribute_declaration")
    found = ((spelled(parts(each)[0]), each) for group in lists for each in parts(group))
    return tuple(
        Annotation(
            word, CppTrees(file).of(each), f"[[{spelled(each)}]]", place_of(file, each, name=word)
        )
        for word, each in found
    )


def variable(
    file: SourceFile, declaration: Syntax, declared: Syntax | None, value: Node
) -> Variable:
    found, base = declarator(declared), declaration.child_by_field_name("type")
    if base and base.type in CLASSES:
        base = base.child_by_field_name("name")
    kind, words = spelled(base) + found.suffix, modifiers(declaration)
    if "const" in words and found.suffix.startswith(("*", "&")):
        kind, words = f"const {kind}", tuple(word for word in words if word != "const")
    word = spelled(found.core.child_by_field_name("declarator") or found.core) if found.core else ""
    place = place_of(file, declared or declaration, found.core, word)
    is_copy = not re.search(r"[&*\[]", found.suffix)
    return Variable(
        name=word, place=place, type=kind, modifiers=words, value=value, is_copy=is_copy
    )


def parameter(file: SourceFile, node: Syntax) -> Variable:
    default = CppTrees(file).of(node.child_by_field_name("default_value"))
    return variable(file, node, node.child_by_field_name("declarator"), default)


def branches(node: Syntax) -> list[Syntax]:
    """What an `#if` holds, with its `#else` last."""
    test = node.child_by_field_name("name") or node.child_by_field_name("condition")
    return [child for child in parts(node) if child != test]


@dataclass(frozen=True)
class Statements:
    file: SourceFile
    take_class: Callable[[Syntax], object]
    """Is given each class that is defined among the statements."""

    def block(self, node: Syntax | None) -> list[Statement]:
        if node and node.type == "else_clause":
            node = parts(node)[0]
        nodes = parts(node) if node and node.type == "compound_statement" else [node]
        return self._all([each for each in nodes if each])

    def _all(self, nodes: list[Syntax]) -> list[Statement]:
        return [statement for node in nodes for statement in self.read(node)]

    def read(self, node: Syntax) -> Iterator[Statement]:
        if node.type in CLASSES:
            self.take_class(node)
        elif node.type in ("declaration", "field_declaration"):
            yield from self.declarations(node, node.children_by_field_name("declarator"))
        elif node.type in _HEADS:
            yield self._headed(node)
        elif statement := self._holder(node) or self._simple(node):
            yield statement

    def declarations(self, node: Syntax, declarators: list[Syntax]) -> Iterator[Statement]:
        if (base := node.child_by_field_name("type")) and base.type in CLASSES:
            self.take_class(base)
        for each in declarators:
            trees, found = CppTrees(self.file), declarator(each)
            value = trees.of(found.value or _field_value(each))
            declared = variable(self.file, node, each, value)
            names = [declared]
            if found.core and found.core.type == "structured_binding_declarator":
                names = [replace(declared, name=text(part)) for part in parts(found.core)]
            elif found.core and found.core.type == "function_declarator":  # `Type x(a, b);`
                given = parts(found.core.child_by_field_name("parameters"))
                value = Node(Form.SEQUENCE, "(", tuple(name(spelled(part)) for part in given))
            bound = tuple(name(part.name) for part in names)
            target = Node(Form.SEQUENCE, "()", bound) if bound[1:] else bound[0]
            statement = self._statement(Node(Form.ASSIGN, "", (target, value)), node, trees)
            yield replace(statement, declares=names)

    def initializers(self, node: Syntax) -> Iterator[Statement]:
        """A constructor's `: x(1)` is read as `this->x = 1`."""
        for each in parts(node):
            trees, (target, given) = CppTrees(self.file), parts(each)[:2]
            values = trees.all(parts(given))
            value = values[0] if len(values) == 1 else Node(Form.SEQUENCE, "(", values)
            yield self._statement(
                Node(Form.ASSIGN, "", (member(spelled(target)), value)), each, trees
            )

    def _simple(self, node: Syntax) -> Statement | None:
        trees, inner = CppTrees(self.file), parts(node)
        match node.type:
            case "expression_statement":
                head = trees.of(inner[0]) if inner else None
            case "return_statement":
                head = Node(Form.RETURN, "", trees.all(inner) or (NOTHING,))
            case "break_statement" | "continue_statement" | "throw_statement" | "goto_statement":
                head = Node(Form.JUMP, node.type.removesuffix("_statement"), trees.all(inner))
            case _:
                head = trees.of(node)
        return self._statement(head, node, trees) if head else None

    def _headed(self, node: Syntax) -> Statement:
        trees, field = CppTrees(self.file), node.child_by_field_name
        body = field("body") or field("consequence")
        head = [each for each in parts(node) if each not in (body, field("alternative"))]
        declares: list[Variable] = []
        label = node.type if _HEADS[node.type] is Form.BLOCK else ""
        if node.type == "for_range_loop":
            declares = [variable(self.file, node, field("declarator"), NOTHING)]
            core = declarator(field("declarator")).core
            bound = trees.all(parts(core))
            target = Node(Form.SEQUENCE, "()", bound) if bound else trees.of(core)
            children: tuple[Node, ...] = (target, trees.of(field("right")))
        elif head and head[0].type == "declaration":
            first = list(self.read(head[0]))
            declares = [each for statement in first for each in statement.declares]
            children = (*(statement.node for statement in first), *trees.all(head[1:]))
        else:
            children = trees.all(head)
        last = head[-1] if head and node.type != "do_statement" else node.children[0]
        statement = self._statement(Node(_HEADS[node.type], label, children), node, trees, last)
        if node.type == "do_statement":
            statement.place = place_of(self.file, head[-1])
            statement.text = f"do while {spelled(*head)}"
        statement.body = [*statement.body, *self.block(body)]
        return replace(statement, orelse=self.block(field("alternative")), declares=declares)

    def _holder(self, node: Syntax) -> Statement | None:
        """The other statements that hold statements."""
        trees, field, inner = CppTrees(self.file), node.child_by_field_name, parts(node)
        test = field("value") or field("label") or field("name") or field("condition")
        head = Node(Form.BLOCK, node.children[0].type if node.children else "", (trees.of(test),))
        orelse: list[Statement] = []
        if node.type == "try_statement":
            body = self.block(field("body"))
            orelse = self._all([each for each in inner if each.type == "catch_clause"])
        elif node.type == "catch_clause":
            test = field("parameters")
            caught = [parameter(self.file, each) for each in parts(test)]
            names = (name(caught[0].type), name(caught[0].name)) if caught else (NOTHING, NOTHING)
            head, body = Node(Form.CATCH, "", names), self.block(field("body"))
        elif node.type in _PLAIN_BLOCKS:
            body = self._all([each for each in inner if each != test])
        else:
            return None
        statement = self._statement(head, node, trees, test or node.children[0])
        return replace(statement, body=body, orelse=orelse)

    def _statement(
        self, head: Node, node: Syntax, trees: CppTrees, last: Syntax | None = None
    ) -> Statement:
        bodies = [body for each in trees.lambdas if (body := each.child_by_field_name("body"))]
        last = last or (bodies[0].children[0] if bodies else node)
        shown = (node.text or b"")[: last.end_byte - node.start_byte].decode(errors="replace")
        if node.type in ("for_statement", "for_range_loop"):
            shown += ")"
        held = [statement for body in bodies for statement in self.block(body)]
        return Statement(
            head, place_of(self.file, node, last), one_line(shown), held, file=self.file
        )


def _field_value(declared: Syntax) -> Syntax | None:
    """A member's first value, or its width, stands beside its declarator."""
    following = declared.next_sibling
    while following and following.type in ("=", "comment"):
        following = following.next_sibling
    return following if following and following.is_named else None
