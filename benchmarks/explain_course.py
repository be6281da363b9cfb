"""`explain` on students' programs: reformatted, broken in one place, and rewritten by the rules.

    python -m benchmarks explain_course COURSE [--programs N] [--seed N] [--errors]

No program is run, so a rule's rewrite has not passed the gate, and a mutant may be harmless.
"""

import ast
import random
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.change.diffs import diff
from unknot.core.errors import InputError
from unknot.core.source import Source, parse
from unknot.course.folder import assignment_folders, submissions
from unknot.explain import Explanation, explain_texts
from unknot.refactor.rules import rewrites

OTHER = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.LtE: ast.Lt, ast.GtE: ast.Gt, ast.Eq: ast.NotEq}
OTHER |= {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.And: ast.Or, ast.Or: ast.And}


def mutate(node: ast.AST, names: list[str], dice: random.Random) -> bool:
    match node:
        case ast.Compare(ops=[sign]) if type(sign) in OTHER:
            node.ops = [OTHER[type(sign)]()]
        case ast.BinOp(op=sign) | ast.BoolOp(op=sign) if type(sign) in OTHER:
            node.op = OTHER[type(sign)]()
        case ast.Constant(int() as value):
            node.value = (not value) if isinstance(value, bool) else value + 1
        case ast.Name(word, ast.Load()) if word in names and len(names) > 1:
            node.id = dice.choice([each for each in names if each != word])
        case ast.For(body=body) | ast.While(body=body) | ast.If(body=body) if len(body) > 1:
            body.pop(dice.randrange(len(body)))
        case _:
            return False
    return True


def mutant(code: str, dice: random.Random) -> str | None:
    tree = parse(code)
    nodes = list(ast.walk(tree))
    stored = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    names = sorted({each.id for each in stored})
    dice.shuffle(nodes)
    return ast.unparse(tree) if any(mutate(node, names, dice) for node in nodes) else None


def trials(code: str, dice: random.Random):
    """Each is a claim, whether it holds, and the version that it is about."""
    plain = ast.unparse(parse(code))
    yield "reformatted: no finding", explain_texts(code, plain) == Explanation(), plain
    if broken := mutant(code, dice):
        yield "mutated: a behaviour change", explain_texts(code, broken).behavior_changes, broken
    for rewrite in islice(rewrites(code), 1):
        found = explain_texts(code, rewrite.code)
        yield "rewritten: named", found.refactorings, rewrite.code
        yield "rewritten: no behaviour change", not found.behavior_changes, rewrite.code
        if not found.behavior_changes and (broken := mutant(rewrite.code, dice)):
            changes = explain_texts(code, broken).behavior_changes
            yield "rewritten and mutated: a behaviour change", changes, broken


def programs(course: Path, count: int, dice: random.Random):
    """A sample of the submissions, without those that do not parse."""
    files = [file for each in assignment_folders(course) for file in submissions(each)]
    for file in dice.sample(files, min(count, len(files))):
        try:
            parse(code := Source.read(file).code)
        except InputError:
            continue
        yield file, code


def parse_options(description: str):
    parser = parser_for(description)
    parser.add_argument("course", type=Path)
    parser.add_argument("--programs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--errors", action="store_true", help="show each claim that fails")
    return parser.parse_args()


def main() -> None:
    options = parse_options(__doc__)
    dice, tried, held = random.Random(options.seed), Counter(), Counter()
    for file, code in programs(options.course, options.programs, dice):
        for claim, holds, other in trials(code, dice):
            tried[claim] += 1
            held[claim] += bool(holds)
            if options.errors and not holds:
                print(f"## {claim}: {file}")
                print(diff(*(ast.unparse(parse(each)) for each in (code, other))))
    for claim, count in sorted(tried.items()):
        print(f"{claim}: {held[claim]} of {count}")
