"""What is left of a program without its names, comments and layout."""

import ast
import builtins
import keyword
import re
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Indel

from unknot.core.cache import digest
from unknot.core.source import parse
from unknot.program.nodes import is_prose
from unknot.program.tokens import STRING

Shape = tuple[str, ...]

# Python's own tokenizer stops at the first mistake, and repair looks up programs that have them.
_TOKEN = re.compile(rf"#.*|{STRING}|\w+|[-+*/%<>=!&|^]+|\S")
_PROSE = ("#", "'''", '"""')
_KNOWN = frozenset({*keyword.kwlist, *dir(builtins)})


def shape(code: str) -> Shape:
    """Its tokens, with every variable spelt alike. `code` need not compile."""
    words = [word for word in _TOKEN.findall(code) if not word.startswith(_PROSE)]
    return tuple(
        "_" if word.isidentifier() and word not in _KNOWN and last != "." else word.strip("'\"")
        for last, word in pairwise(["", *words])
    )


def closeness(one: Shape, other: Shape) -> float:
    return Indel.normalized_similarity(one, other)


def bare(code: str) -> str:
    """Without comments, docstrings and blank lines."""
    kept = _TOKEN.sub(lambda word: "" if word[0].startswith(_PROSE) else word[0], code)
    return "\n".join(filter(None, map(str.rstrip, kept.split("\n"))))


@lru_cache(maxsize=4096)
def tree_key(code: str) -> str:
    """Equal for programs with one syntax tree, whatever their variables are called."""
    nodes = list(ast.walk(tree := parse(code)))
    named = [
        (node, "id" if isinstance(node, ast.Name) else "arg")
        for node in nodes
        if isinstance(node, ast.Name | ast.arg)
    ]
    bound = [getattr(n, f) for n, f in named if not isinstance(getattr(n, "ctx", None), ast.Load)]
    numbers = {name: str(number) for number, name in enumerate(dict.fromkeys(bound))}
    for node, field in named:
        setattr(node, field, numbers.get(getattr(node, field), getattr(node, field)))
    for parent in nodes:
        if isinstance(body := getattr(parent, "body", None), list):
            body[:] = [statement for statement in body if not is_prose(statement)]
    return digest(ast.dump(tree))[:24]
