"""How the CPU time of `explain` grows with the size of a change.

    python -m benchmarks explain_scale [--oracle RefactoringMiner/src/test/resources/oracle]

Each shape is timed at its usual size, and at 10 and 30 times that. With `--oracle`, real commits
of about the median size are also explained one by one, and then ten at once as one change.
"""

import difflib
import random
import time
from pathlib import Path
from statistics import median

from benchmarks.explain_oracle import commits
from benchmarks.support.arguments import parser_for
from unknot.explain import explain


def statements(number, dice, changed):
    """Six statements. The changed ones have a rename, a pipeline and a new constant."""
    k = [dice.randrange(1000) for _ in range(4)]
    name = f"{'total' if changed else 't'}{number}"
    loop = [f"{name} = 0", "for x in xs:", f"    {name} += x * {k[0]}"]
    rows = [f"{name} = sum(x * {k[0]} for x in xs)"] if changed else loop
    return [
        *rows,
        f"if {name} > {k[1]}:",
        f"    log({name}, {k[2] + changed})",
        f"use({name}, {k[3]})",
    ]


def function(number, changed, parts=1):
    dice = random.Random(number)
    rows = [row for at in range(parts) for row in statements(number + at, dice, changed)]
    return f"def {'new' if changed else 'old'}{number}(xs):\n" + "".join(f"    {r}\n" for r in rows)


def cpp_class(number, changed):
    method, field = ("area", "width") if changed else ("size", "w")
    body = f"int r = {field}{number} * {number + changed}; return r + k;"
    return f"class C{number} {{\n int {field}{number};\n int {method}(int k) {{ {body} }}\n}};\n"


SHAPES = {
    "files": lambda n, new: {f"m{at}.py": function(at, new) for at in range(n)},
    "functions in one file": lambda n, new: {"m.py": "".join(function(at, new) for at in range(n))},
    "statements in one function": lambda n, new: {"m.py": function(0, new, n)},
    "C++ classes": lambda n, new: {"m.cpp": "".join(cpp_class(at, new) for at in range(n))},
}
USUAL = 12


def seconds(before, after, repeats=1):
    def once():
        started = time.process_time()
        explain(before, after)
        return time.process_time() - started

    return min(once() for _ in range(repeats))


def changed_lines(before, after):
    count = 0
    for path in {*before, *after}:
        rows = (side.get(path, "").splitlines() for side in (before, after))
        count += sum(row[0] in "+-" for row in list(difflib.unified_diff(*rows, n=0))[2:])
    return count


def real(oracle: Path) -> None:
    sized = [(changed_lines(*sides), sides) for _, sides, _ in commits(oracle, "01234567")]
    middle = median(size for size, _ in sized)
    usual = [sides for _, sides in sorted(sized, key=lambda each: abs(each[0] - middle))[:10]]
    apart = sum(seconds(*sides, repeats=2) for sides in usual) / len(usual)
    joined = (
        {f"{at}/{path}": text for at, sides in enumerate(usual) for path, text in sides[i].items()}
        for i in (0, 1)
    )
    together = seconds(*joined, repeats=2)
    print(f"| real commits | {middle:.0f} | {apart:.3f} | {together / apart:.1f} | |")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--oracle", type=Path)
    options = parser.parse_args()
    print("| More of | Changed lines | CPU s | Time at 10x | Time at 30x |\n|---|--:|--:|--:|--:|")
    for title, make in SHAPES.items():
        sizes = [(make(USUAL * times, False), make(USUAL * times, True)) for times in (1, 10, 30)]
        first, *rest = (seconds(*sides, n) for sides, n in zip(sizes, (5, 2, 1), strict=True))
        ratios = " | ".join(f"{each / first:.1f}" for each in rest)
        print(f"| {title} | {changed_lines(*sizes[0])} | {first:.3f} | {ratios} |", flush=True)
    if options.oracle:
        real(options.oracle)
