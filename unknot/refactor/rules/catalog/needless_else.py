"""The branch above always leaves, with `return`, `break`, `continue` or `raise`. What follows
needs no `else`, and reads better with less indentation.
"""

import ast
from collections.abc import Iterator

from unknot.program.flow import leaves
from unknot.refactor.rules.conditions import chain
from unknot.refactor.rules.edits import Block, Edit, Part, Replace, Safety
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    links = chain(branch)
    last = links[-1].orelse
    if program.is_elif(branch) or not last or not all(leaves(link.body) for link in links):
        return
    # Branches of one line each read well side by side.
    if len(last) > 1 or hasattr(last[0], "body"):
        rest: list[Part] = []
        for link in reversed(links):
            rest = [Block(link, link.body, rest)]
        yield [Replace([branch], [*rest, *last]), Safety.SAFE]
