"""One spelling for expressions that mean the same, such as `map` and a generator."""

from collections.abc import Iterator
from functools import lru_cache
from string import Formatter

from unknot.explain.trees import ITEM, NOTHING, ONE, ZERO, Form, Node, name

_CONSUMERS = ("list", "tuple", "set", "sum", "max", "min", "sorted", "any", "all", "join", "dict")
_LISTS = ("split", "splitlines", "sorted", "list")
_TEXT = "text"


@lru_cache(maxsize=4096)
def canonical(node: Node) -> Node:
    return node.rewrite(lambda each: _text(_stream(_arithmetic(each))))


def _arithmetic(node: Node) -> Node:
    match node:
        case Node(Form.ASSIGN, sign, (target, value)) if sign not in ("", "as"):
            # On a list, `+=` changes what other names see, and `+` does not.
            if value[:2] != (Form.SEQUENCE, "[]"):
                total = Node(Form.OPERATOR, sign, (target, value))
                return Node(Form.ASSIGN, "", (target, total))
        case Node(Form.OPERATOR, "+", (first, rest)) if first == ZERO:
            return rest
        case Node(Form.TERNARY, _, (test, then, otherwise)) if test == then:
            return Node(Form.OR, "", (then, otherwise))
        case Node(Form.CALL, _, (callee, first, last)) if (callee, first) == (name("range"), ZERO):
            return node._replace(children=(callee, last))
    return node


def _stream(node: Node) -> Node:
    """Every way to go through items becomes a generator, with numbered variables."""
    given = node.children[1:]
    if node.form is Form.COMPREHENSION:
        generator = _generator(*node.children)
        match node:
            case Node(_, "list", (Node(Form.LITERAL) as item, Node(Form.FOR, _, (_, items)))):
                if items.called == "range" and len(items.children) == 2:
                    one = Node(Form.SEQUENCE, "[]", (item,))
                    return Node(Form.OPERATOR, "*", (one, items.children[1]))
        is_bare = not node.label or (node.label == "list" and generator.called in _LISTS)
        return generator if is_bare else Node(Form.CALL, "", (name(node.label), generator))
    if node.called == "map" and len(given) == 2:
        return _generator(canonical(applied(given[0], ITEM)), Node(Form.FOR, "", (ITEM, given[1])))
    if node.called in _CONSUMERS and given:
        return node._replace(children=(node.children[0], _unlisted(given[0]), *given[1:]))
    is_unpacked = node.form is Form.ASSIGN and node.children[0][:2] == (Form.SEQUENCE, "()")
    if is_unpacked or node[:2] == (Form.OPERATOR, "star"):
        return node._replace(children=(*node.children[:-1], _unlisted(node.children[-1])))
    return node


def increment(node: Node) -> tuple[Node, Node] | None:
    """`x` and `n`, from `x += n`, `x = x + n` or `x++`."""
    match node:
        case Node(Form.ASSIGN, "+", (variable, amount)):
            return variable, amount
        case Node(Form.ASSIGN, "", (variable, Node(Form.OPERATOR, "+", (left, amount)))):
            return (variable, amount) if left == variable else None
        case Node(Form.OPERATOR, "++" | "x++", (variable,)):
            return variable, ONE
    return None


def applied(function: Node, item: Node) -> Node:
    if function.form is Form.LAMBDA and len(function.children[0].children) == 1:
        return function.children[1].substitute({function.children[0].children[0]: item})
    return Node(Form.CALL, "", (function, item))


def _generator(element: Node, *clauses: Node) -> Node:
    if len(clauses) == 1 and element == clauses[0].children[0]:
        return clauses[0].children[1]
    loops = (each for each in clauses if each.form is Form.FOR)
    bound = dict.fromkeys(variable for loop in loops for variable in loop.children[0].targets())
    depth = sum(part.form is Form.FOR for each in (element, *clauses) for part in each.walk())
    numbered = {variable: name(f"({depth}.{at})") for at, variable in enumerate(bound)}
    first = clauses[0]._replace(
        children=(clauses[0].children[0].substitute(numbered), clauses[0].children[1])
    )
    rest = (each.substitute(numbered) for each in clauses[1:])
    return Node(Form.COMPREHENSION, "", (element.substitute(numbered), first, *rest))


def _unlisted(node: Node) -> Node:
    return node.children[1] if node.called == "list" and len(node.children) == 2 else node


def _text(node: Node) -> Node:
    """An f-string, `format`, and `+` with `str` all become a row of pieces."""
    if not (pieces := _pieces(node)):
        return node
    row: list[Node] = []
    for piece in pieces:
        if row and _is_quoted(piece) and _is_quoted(row[-1]):
            piece = Node(Form.LITERAL, row.pop().label[:-1] + piece.label[1:])
        row.append(piece)
    return row[0] if len(row) == 1 and _is_quoted(row[0]) else Node(Form.OTHER, _TEXT, tuple(row))


def _pieces(node: Node) -> list[Node]:
    match node:
        case Node(Form.OTHER, "JoinedStr", parts):
            return [_field(part) for part in parts]
        case Node(Form.CALL, _, (Node(Form.NAME, "str"), value)):
            return [value]
        case Node(Form.OPERATOR, "+", sides) if any(map(_is_text, sides)):
            return [p for s in sides for p in (s.children if s.label == _TEXT else [s])]
        case Node(Form.CALL, _, (Node(Form.MEMBER, "format", (form,)), *given)) if _is_quoted(form):
            try:
                return list(_formatted(form.label[1:-1], given))
            except (ValueError, IndexError):
                return []
    return []


def _field(part: Node) -> Node:
    match part:
        case Node(Form.OTHER, "FormattedValue", (value, Node(_, "-1"), style)):
            return value if style == NOTHING else Node(Form.OTHER, "styled", (value, style))
    return part


def _formatted(template: str, given: list[Node]) -> Iterator[Node]:
    used = 0
    for literal, field, style, conversion in Formatter().parse(template):
        if literal:
            yield Node(Form.LITERAL, f"'{literal}'")
        if conversion:
            raise ValueError(conversion)
        if field is not None:
            value, used = given[int(field or used)], used + 1
            styled = Node(Form.OTHER, "styled", (value, Node(Form.LITERAL, f"'{style}'")))
            yield styled if style else value


def _is_quoted(node: Node) -> bool:
    return node.form is Form.LITERAL and node.label.startswith("'")


def _is_text(node: Node) -> bool:
    return node[:2] == (Form.OTHER, _TEXT) or (_is_quoted(node) and len(node.label) != 3)
