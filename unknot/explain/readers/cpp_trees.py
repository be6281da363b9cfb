"""C++ expressions as the matcher's trees."""

from tree_sitter import Node as Syntax

from unknot.explain.readers.cpp_syntax import declarator, parts, spelled, text
from unknot.explain.trees import (
    FALSE,
    NOTHING,
    SELF,
    TRUE,
    Form,
    Leaf,
    Node,
    SourceFile,
    member,
    name,
)

_PUNCTUATION = frozenset({"(", ")", "{", "}", ",", ";", "comment"})
_CONSTANTS = {"this": SELF, "true": TRUE, "false": FALSE}
_JOINS = {"&&": Form.AND, "and": Form.AND, "||": Form.OR, "or": Form.OR}
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_STD = name("std")


class CppTrees:
    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.lambdas: list[Syntax] = []
        """Those met so far. Their bodies are statements, and so are left out of the tree."""

    def all(self, nodes: list[Syntax]) -> tuple[Node, ...]:
        return tuple(map(self.of, nodes))

    def of(self, node: Syntax | None) -> Node:
        if node is None:
            return NOTHING
        if node.type in _CONSTANTS:
            return _CONSTANTS[node.type]
        if node.type == "qualified_identifier":
            return self._qualified(node, NOTHING)
        if node.type.endswith("identifier"):
            return self._leaf(Form.NAME, text(node), node)
        if node.type == "concatenated_string":
            return self._leaf(Form.LITERAL, spelled(node).replace('""', ""), node)
        if node.type.endswith("literal") or not node.child_count:
            return self._leaf(Form.LITERAL, spelled(node), node)
        return self._compound(node)

    def _leaf(self, form: Form, label: str, node: Syntax) -> Node:
        return Leaf.at(form, label, self.file, node.start_point.row + 1, node.end_point.row + 1)

    def _compound(self, node: Syntax) -> Node:
        field, inner = node.child_by_field_name, parts(node)
        match node.type:
            case "parenthesized_expression" | "condition_clause" if len(inner) == 1:
                return self.of(inner[0])
            case "field_expression":
                return member(spelled(field("field")), self.of(field("argument")))
            case "call_expression":
                return Node(Form.CALL, "", self.all([inner[0], *parts(field("arguments"))]))
            case "subscript_expression":
                return Node(Form.INDEX, "", self.all([inner[0], *parts(field("indices"))]))
            case "conditional_expression" if len(inner) == 3:
                return Node(Form.TERNARY, "", self.all(inner))
            case "initializer_list" | "argument_list":
                return Node(Form.SEQUENCE, node.children[0].type, self.all(inner))
            case "lambda_expression":
                return self._lambda(node)
        return self._operation(node, inner)

    def _operation(self, node: Syntax, inner: list[Syntax]) -> Node:
        sign = spelled(node.child_by_field_name("operator"))
        if node.type == "assignment_expression":
            return Node(Form.ASSIGN, sign.removesuffix("="), self.all(inner))
        if form := _JOINS.get(sign):
            left, right = self.all(inner)
            return Node(form, "", (*(left.children if left.form is form else [left]), right))
        if sign in ("!", "not"):
            return Node(Form.NOT, "", self.all(inner))
        if sign:
            is_postfix = not inner[1:] and node.children[0] == inner[0]
            form = Form.COMPARE if sign in _COMPARISONS else Form.OPERATOR
            return Node(form, f"x{sign}" if is_postfix else sign, self.all(inner))
        kept = [child for child in node.children if child.type not in _PUNCTUATION]
        return Node(Form.OTHER, node.type, self.all(kept))

    def _qualified(self, node: Syntax, scope: Node) -> Node:
        """`std::` is dropped, so that a `using` changes no statement."""
        if node.type == "qualified_identifier":
            outer = node.child_by_field_name("scope")
            scope = self._qualified(outer, scope) if outer else scope
            return self._qualified(parts(node)[-1], scope)
        last = self.of(node)
        return last if scope in (NOTHING, _STD) else member(spelled(node), scope)

    def _lambda(self, node: Syntax) -> Node:
        self.lambdas.append(node)
        head = node.child_by_field_name("declarator")
        declared = parts(head.child_by_field_name("parameters")) if head else []
        names = (
            self.of(declarator(each.child_by_field_name("declarator")).core) for each in declared
        )
        types = Node(
            Form.LITERAL, spelled(*(each.child_by_field_name("type") for each in declared))
        )
        captures = self.of(node.child_by_field_name("captures"))
        return Node(Form.LAMBDA, "", (Node(Form.SEQUENCE, "()", tuple(names)), captures, types))
