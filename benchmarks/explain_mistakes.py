"""`explain` on students' programs, each refactored once correctly and once with a mistake.

    python -m benchmarks explain_mistakes COURSE [--programs N] [--seed N] [--errors]

A correct version should give a refactoring and no behaviour change. A mistake should give one
behaviour change, on its line. No program is run: a few mistakes are harmless, such as dropping a
list that `+=` has changed in place.
"""

import ast
import random
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from benchmarks.explain_course import OTHER, parse_options, programs
from unknot.change.diffs import diff
from unknot.clones import Declined
from unknot.clones.extract import extract
from unknot.clones.extract.modules import Modules
from unknot.clones.extract.sites import lines_of
from unknot.core.source import parse
from unknot.explain import explain_texts
from unknot.program.nodes import blocks, contains, nodes_of
from unknot.program.scopes import Names
from unknot.refactor.rules import rewrites

FIELDS = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.Attribute: "attr"}


def renamed(tree, nodes, dice):
    """All of `nodes`; and then all but one that reads."""
    reads = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Load)]
    if len(reads) < 2 or any(type(each) not in FIELDS for each in nodes):
        return None
    missed = dice.choice(reads)
    old = getattr(missed, FIELDS[type(missed)])
    for each in nodes:
        setattr(each, FIELDS[type(each)], "fresh_name")
    right = ast.unparse(tree)
    setattr(missed, FIELDS[type(missed)], old)
    return right, ast.unparse(tree), missed.lineno


def rename_misses_a_use(code, dice):
    tree = parse(code)
    keywords = {each.arg for each in nodes_of(tree, ast.keyword)}
    variables = Names(tree).variables.items()
    own = [
        [each.node for each in mentions]
        for (scope, word), mentions in variables
        if scope
        and word not in {"self", "cls", *keywords}
        and not isinstance(scope.node, ast.ClassDef)
    ]
    return renamed(tree, dice.choice(own), dice) if own else None


def member_rename_misses_a_use(code, dice):
    tree = parse(code)
    members = nodes_of(tree, ast.Attribute)
    methods = [
        f for c in nodes_of(tree, ast.ClassDef) for f in c.body if isinstance(f, ast.FunctionDef)
    ]
    stored = {each.attr for each in members if isinstance(each.ctx, ast.Store)}
    words = sorted(
        w
        for w in stored | {each.name for each in methods}
        if not w.endswith("__") and not hasattr([], w)
    )
    if not words:
        return None
    word = dice.choice(words)
    return renamed(
        tree, [n for n in (*members, *methods) if getattr(n, FIELDS[type(n)]) == word], dice
    )


def parameter_without_argument(code, dice):
    tree = parse(code)
    calls = [each for each in nodes_of(tree, ast.Call) if isinstance(each.func, ast.Name)]
    plain = (
        f
        for f in tree.body
        if isinstance(f, ast.FunctionDef)
        and not (f.args.defaults or f.args.vararg or f.decorator_list)
    )
    called = [(f, own) for f in plain if (own := [c for c in calls if c.func.id == f.name])]
    if not called:
        return None
    function, own = dice.choice(called)
    function.args.args.append(ast.arg("extra"))
    for each in own:
        each.keywords.append(ast.keyword("extra", ast.Constant(0)))
    right = ast.unparse(tree)
    (missed := dice.choice(own)).keywords.pop()
    return right, ast.unparse(tree), missed.lineno


def import_removed(code, dice):
    """Of a module that one line uses."""
    rows = code.split("\n")
    for at, row in enumerate(rows):
        if found := re.fullmatch(r"import (\w+)", row):
            uses = [n for n in nodes_of(parse(code), ast.Name) if n.id == found[1]]
            if len({each.lineno for each in uses}) == 1 and rows.count(row) == 1:
                return None, "\n".join([*rows[:at], "", *rows[at + 1 :]]), uses[0].lineno
    return None


def extraction_drops_its_result(code, dice):
    modules = Modules({"a.py": code})
    module = modules.open("a.py")
    runs = [
        block[at : at + 2]
        for node in ast.walk(module.tree)
        for block in blocks(node)
        for at in range(len(block) - 1)
    ]
    runs = [run for run in runs if not contains(run, ast.Import, ast.ImportFrom)]
    for run in dice.sample(runs, min(len(runs), 6)):
        with suppress(Declined):
            right = extract(modules, [lines_of(module, run)], "new_part").files["a.py"]
            call = re.search(r"(?m)^ *([\w, ]+ = )(self\.)?new_part\(.*\)$", right)
            if call and not call[1].isupper():  # a constant is returned even if nothing reads it
                wrong = right[: call.start(1)] + right[call.end(1) :]
                return right, wrong, right[: call.start()].count("\n") + 1
    return None


def sign_changed_in_a_rewrite(code, dice):
    """On a line that one of the rules has just written. The new sign may be harmless."""
    for rewrite in islice(rewrites(code), 1):
        if explain_texts(code, rewrite.code).behavior_changes:
            return None
        tree = parse(right := ast.unparse(parse(rewrite.code)))
        had = {row.strip() for row in code.split("\n")}
        new = {n for n, row in enumerate(right.split("\n"), 1) if row.strip() not in had}
        tests = [
            n for n in nodes_of(tree, ast.Compare) if n.lineno in new and type(n.ops[0]) in OTHER
        ]
        if tests:
            test = dice.choice(tests)
            test.ops[0] = OTHER[type(test.ops[0])]()
            return None, ast.unparse(tree), test.lineno
    return None


MISTAKES = [
    rename_misses_a_use,
    member_rename_misses_a_use,
    parameter_without_argument,
    import_removed,
    extraction_drops_its_result,
    sign_changed_in_a_rewrite,
]


def trials(code, dice):
    """Each is a kind of mistake, a claim, whether it holds, and the version that it is about."""
    for mistake in MISTAKES:
        if not (made := mistake(code, dice)):
            continue
        (right, wrong, line), kind = made, mistake.__name__.replace("_", " ")
        if right:
            found = explain_texts(code, right)
            yield (
                kind,
                "correct: only named",
                found.refactorings and not found.behavior_changes,
                right,
            )
        found = explain_texts(code, wrong)
        is_named = found.refactorings or mistake is not sign_changed_in_a_rewrite
        yield kind, "a behaviour change", found.behavior_changes, wrong
        is_exact = [each.lines for each in found.behavior_changes] == [(line,)]
        yield kind, "one, on its line", is_exact and is_named, wrong


def main():
    options = parse_options(__doc__)
    dice, tried, held = random.Random(options.seed), Counter(), Counter()
    for file, code in programs(options.course, options.programs, dice):
        plain = ast.unparse(parse(code))
        for kind, claim, holds, other in trials(plain, dice):
            tried[kind, claim] += 1
            held[kind, claim] += bool(holds)
            if options.errors and not holds:
                found = explain_texts(plain, other)
                print(f"## {kind}: {claim}: {file}\n{diff(plain, other)}")
                for each in (*found.refactorings, *found.behavior_changes):
                    print(f"  {each.type}: {each.description}")
    for (kind, claim), count in sorted(tried.items()):
        print(f"{kind}: {claim}: {held[kind, claim]} of {count}")
