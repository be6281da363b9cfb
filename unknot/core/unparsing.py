"""A syntax tree as text."""

import ast
import copy
from collections.abc import Iterator

_RARE_LETTERS = range(0x20000, 0x2A6D6)


def unparse(node: ast.AST) -> str:
    """`ast.unparse`, which before Python 3.12 fails on a wide space in `f"{' '.join(words)}"`.

    It would escape any character that is not printable, and no backslash may stand there. So a
    letter stands in for each while the text is written.
    """
    try:
        return ast.unparse(node)
    except ValueError:
        node = copy.deepcopy(node)
    taken = set(ast.dump(node))
    free = (letter for letter in _RARE_LETTERS if chr(letter) not in taken)
    strings = dict(_strings_in_braces(node))
    awkward = {ord(each) for text in strings.values() for each in text if not each.isprintable()}
    stand_ins = dict(zip(awkward - {ord("\n")}, free, strict=False))
    for string, text in strings.items():
        string.value = text.translate(stand_ins)
    return ast.unparse(node).translate({letter: was for was, letter in stand_ins.items()})


def _strings_in_braces(tree: ast.AST) -> Iterator[tuple[ast.Constant, str]]:
    for braces in (node for node in ast.walk(tree) if isinstance(node, ast.FormattedValue)):
        for node in ast.walk(braces.value):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node, node.value
