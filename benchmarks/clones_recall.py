"""How many planted copies `unknot clones` finds, with its default settings.

    python -m benchmarks clones_recall FOLDER... [--each 200] [--lines 5] [--seed 0]

Runs of statements from the folders' functions are changed, and pasted into the middle of other
functions. A copy is found if one group covers 70% of its lines and of its original's.
"""

import ast
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from textwrap import indent

from benchmarks.support.arguments import parser_for
from unknot.clones import find_clones
from unknot.core.limits import MAX_PROJECT_FILE_BYTES
from unknot.core.source import Source
from unknot.program.nodes import is_prose

KINDS = ("exact", "renamed", "edited")
SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr)


def walk(body):
    return [node for statement in body for node in ast.walk(statement)]


def rename(body, dice):
    """Every name that is not called, and half of the literals."""
    called = {getattr(node.func, "id", "") for node in walk(body) if isinstance(node, ast.Call)}
    for node in walk(body):
        for field in (
            ("id", "name") if isinstance(node, ast.Name | ast.ExceptHandler | ast.MatchAs) else ()
        ):
            if getattr(node, field, None) not in (None, *called):
                setattr(node, field, getattr(node, field) + "_2")
        if isinstance(node, ast.arg) and node.arg not in called:
            node.arg += "_2"
        more = isinstance(node, ast.Constant) and {str: "x", int: 1}.get(type(node.value))
        if more and dice.random() < 0.5:
            node.value += more


def edit(body, dice, strangers):
    """Adds, removes or replaces one statement between the first and the last."""
    blocks = [
        body,
        *(node.body for node in walk(body) if isinstance(node, ast.stmt) and hasattr(node, "body")),
    ]
    places = [(block, n) for block in blocks for n in range(block is body, len(block))]
    block, at = dice.choice(places or [(body, 0)])
    removable = isinstance(block[at], SIMPLE) and block[at] is not body[-1]
    how = dice.choice(["add", "replace", "remove"][: 1 + removable * (1 + (len(block) > 1))])
    block[at : at + (how != "add")] = [] if how == "remove" else [dice.choice(strangers)]


def changed(body, kind, dice, strangers):
    body = ast.parse(text := "\n".join(map(ast.unparse, body))).body
    if kind == "renamed" or (kind == "edited" and dice.random() < 0.5):
        rename(body, dice)
    for _ in range((1 + (text.count("\n") >= 10)) * (kind == "edited")):
        edit(body, dice, strangers)
    return "\n".join(map(ast.unparse, body)) + "\n"


def plant(files, each, fewest, dice):
    """Changes `files`, and returns each copy's kind, original and place."""
    functions = [
        (file, [s for s in node.body if not is_prose(s)])
        for file, code in files.items()
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.FunctionDef) and node.body[0].col_offset == node.col_offset + 4
    ]
    functions = [(file, body) for file, body in functions if body]
    dice.shuffle(functions)
    strangers = [
        s for _, b in functions for s in b if isinstance(s, SIMPLE) and s.lineno == s.end_lineno
    ]
    pasted, plants, used = defaultdict(list), [], defaultdict(set)
    while len(plants) < each * len(KINDS) and len(functions) > 1:
        file, body = functions.pop()
        first = dice.randrange(len(body))
        run = body[first : first + dice.randint(1, 8)]
        span = range(run[0].lineno, run[-1].end_lineno + 1)
        size = "\n".join(map(ast.unparse, run)).count("\n") + 1
        if not fewest <= size <= 40 or any(
            isinstance(n, ast.FunctionDef | ast.ClassDef) for n in walk(run)
        ):
            continue
        host, theirs = functions.pop(0)
        after = dice.choice(theirs)
        if used[file] & set(span) or after.end_lineno in used[host]:
            continue
        used[file].update(span), used[host].add(after.end_lineno)
        kind = KINDS[len(plants) % len(KINDS)]
        text = indent(changed(run, kind, dice, strangers), " " * after.col_offset)
        pasted[host].append((after.end_lineno, text))
        plants.append((kind, (file, span[0], span[-1]), (host, after.end_lineno, text.count("\n"))))

    def moved(file, line):
        return line + sum(text.count("\n") for at, text in pasted[file] if at < line)

    for file, texts in pasted.items():
        rows = files[file].split("\n")
        for at, text in sorted(texts, reverse=True):
            rows.insert(at, text.removesuffix("\n"))
        files[file] = "\n".join(rows)
    return [
        (kind, (a, moved(a, start), moved(a, end)), (b, moved(b, at) + 1, moved(b, at) + size))
        for kind, (a, start, end), (b, at, size) in plants
    ]


def covers(finding, place):
    file, start, end = place
    own = (each for each in finding.fragments if each.file == file)
    shared = sum(max(min(end, each.end) - max(start, each.start) + 1, 0) for each in own)
    return shared >= 0.7 * (end - start + 1)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=200, help="copies of each kind")
    parser.add_argument("--lines", type=int, default=5, help="the fewest lines of a copy")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print the copies that it misses")
    options = parser.parse_args()
    paths = [path for folder in options.folders for path in sorted(folder.rglob("*.py"))]
    files = {str(path): Source.read(path, MAX_PROJECT_FILE_BYTES).code for path in paths}
    lines = sum(code.count("\n") for code in files.values())
    plants = plant(files, options.each, options.lines, random.Random(options.seed))
    findings, found = find_clones(files), Counter()
    for kind, *places in plants:
        hit = any(all(covers(finding, place) for place in places) for finding in findings)
        found[kind] += hit
        for file, start, end in places if options.misses and not hit else ():
            print(f"--- {kind}", *files[file].split("\n")[start - 1 : end], sep="\n")
    planted = Counter(kind for kind, *_ in plants)
    recall = {kind: round(found[kind] / planted[kind], 3) for kind in planted}
    print(json.dumps({"lines": lines, "planted": planted, "recall": recall}))
