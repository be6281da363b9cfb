"""The first comprehension only picks the items that the next step goes through. Test each item in
that step, and one pass over the items is enough.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import COMPREHENSIONS, contains, names
from unknot.refactor.rules.comprehensions import is_read_once
from unknot.refactor.rules.conditions import joined
from unknot.refactor.rules.edits import Edit, Replace, Swap
from unknot.refactor.rules.patterns import occurrences, same
from unknot.refactor.rules.preconditions import skippable, unless
from unknot.refactor.rules.subject import Subject

_BRACKETS = {ast.ListComp: "[]", ast.SetComp: "{}", ast.GeneratorExp: "()"}


def find(program: Subject, node: ast.ListComp | ast.GeneratorExp) -> Iterator[Edit]:
    found = program.match(ast.ListComp(node.elt, node.generators), "[X for X in S if T]")
    if not found or not isinstance(found["X"], ast.Name):
        return
    for user, extra in _users(program, node):
        whole = program.parent[user]
        if not isinstance(whole, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            continue
        if not isinstance(user.target, ast.Name) or len(whole.generators) > 1:
            continue
        item = user.target.id
        if item in names(found["T"]) - names(found["X"]) or contains(found["T"], *COMPREHENSIONS):
            continue
        first = program.text(found["T"], dict.fromkeys(occurrences(found["X"], found["T"]), item))
        source = program.text(found["S"])
        both = joined(program, "and", [first, *user.ifs])
        value, ends = program.text(whole.elt), _BRACKETS[type(whole)]
        new = f"{ends[0]}{value} for {item} in {source} if {both}{ends[1]}"
        is_lazy = isinstance(whole, ast.GeneratorExp) and not is_read_once(program, whole)
        yield [Swap(whole, new), *extra, unless(is_lazy), skippable(program, [node, whole])]


def _users(program: Subject, node: ast.expr) -> Iterator[tuple[ast.comprehension, Edit]]:
    """The clause that goes through its items, directly or on the next line, and what else goes."""
    match program.parent[node]:
        case ast.comprehension(iter=source) as clause if source is node:
            yield clause, []
        case ast.Assign([ast.Name() as name]) as line:
            following = program.after(line)[:1]
            is_simple = following and isinstance(following[0], ast.Assign | ast.Return)
            reads = [x for x in occurrences(name, following) if type(vars(x)["ctx"]) is ast.Load]
            if not is_simple or len(reads) != 1 or program.is_shared(name.id, line):
                return
            is_renewed = same(getattr(following[0], "targets", None), [name])
            clause = program.parent[reads[0]]
            once = program.around(program.parent[clause], *COMPREHENSIONS, ast.Lambda, ast.stmt)
            is_last = is_renewed or not program.used_after({name.id}, following[0])
            is_walked = (
                is_last and once is following[0] and getattr(clause, "iter", None) is reads[0]
            )
            if is_walked and isinstance(clause, ast.comprehension):
                yield clause, [Replace([line]), skippable(program, following)]
