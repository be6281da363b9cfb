"""Relative patch size, as Refactory and Brafar report it: tree edit distance over tree size."""

import ast
from collections.abc import Iterator

from unknot.core.errors import SourceError
from unknot.core.source import parse

Tree = tuple[str, tuple["Tree", ...]]
_MOST_CELLS = 400_000  # the product of both sizes, once what they share at the ends is gone


def relative_patch_size(before: str, after: str) -> float | None:
    """None if either does not compile, or if they differ too widely to compare in good time."""
    try:
        old, new = (_tree(parse(code)) for code in (before, after))
    except SourceError:
        return None
    edits = tree_distance(old, new)
    return None if edits is None else edits / len(list(_postorder(old)))


def tree_distance(old: Tree, new: Tree) -> int | None:
    """Zhang and Shasha's algorithm, with a cost of one for each edit."""
    ours, theirs = (list(_postorder(tree)) for tree in _differing(old, new))
    if len(ours) * len(theirs) > _MOST_CELLS:
        return None
    trees = [[0] * len(theirs) for _ in ours]
    their_roots = _key_roots(theirs)
    for i in _key_roots(ours):
        for j in their_roots:
            _forests(ours, theirs, i, j, trees)
    return trees[-1][-1]


def _tree(node: ast.AST) -> Tree:
    """A name or a constant is its own label, and whether it is read or written is no node."""
    names = (getattr(node, key, None) for key in ("id", "name", "arg", "attr"))
    label = repr(node.value) if isinstance(node, ast.Constant) else next(filter(None, names), "")
    children = (c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr_context))
    return label or type(node).__name__, tuple(map(_tree, children))


def _differing(old: Tree, new: Tree) -> tuple[Tree, Tree]:
    """Equal subtrees at either end match each other, and most patches leave little else."""
    if old[0] != new[0]:
        return old, new
    ours, theirs = old[1], new[1]
    while ours and theirs and ours[0] == theirs[0]:
        ours, theirs = ours[1:], theirs[1:]
    while ours and theirs and ours[-1] == theirs[-1]:
        ours, theirs = ours[:-1], theirs[:-1]
    if len(ours) == len(theirs) == 1 and ours[0][0] == theirs[0][0]:
        return _differing(ours[0], theirs[0])
    return (old[0], ours), (new[0], theirs)


Nodes = list[tuple[str, int]]
"""In postorder, each with the place of its leftmost leaf."""


def _postorder(tree: Tree, first: int = 0) -> Iterator[tuple[str, int]]:
    at = first
    for child in tree[1]:
        below = list(_postorder(child, at))
        yield from below
        at += len(below)
    yield tree[0], first


def _key_roots(nodes: Nodes) -> list[int]:
    return sorted({leaf: at for at, (_, leaf) in enumerate(nodes)}.values())


def _forests(ours: Nodes, theirs: Nodes, i: int, j: int, trees: list[list[int]]) -> None:
    first, their_first = ours[i][1], theirs[j][1]
    table = [list(range(j - their_first + 2))]
    for x in range(first, i + 1):
        (label, leaf), above, known = ours[x], table[-1], trees[x]
        row, before = [above[0] + 1], table[leaf - first]
        for at, (their_label, their_leaf) in enumerate(theirs[their_first : j + 1]):
            dropped = min(above[at + 1], row[at]) + 1
            if leaf == first and their_leaf == their_first:
                known[their_first + at] = cost = min(dropped, above[at] + (label != their_label))
            else:
                cost = min(dropped, before[their_leaf - their_first] + known[their_first + at])
            row.append(cost)
        table.append(row)
