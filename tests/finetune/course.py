"""A small course in which each source of targets has something to find."""

from tests.support import write_files

LOOP = (
    "xs = list(map(int, input().split()))\ntotal = 0\nfor x in xs:\n    total += x\nprint(total)\n"
)
SUM = "xs = list(map(int, input().split()))\nprint(sum(xs))\n"
# No rule knows that the sum from 1 to n has a formula.
COUNTING = """\
# the triangle's dots
size = int(input())
dots = 0
for row in range(1, size + 1):
    dots = dots + row * 1 + 0
print("dots in the whole triangle:", dots)
"""
FORMULA = """\
n = int(input())  # by Gauss, says Bo
t = max(n, 0) * (n + 1) // 2
print("dots in the whole triangle:", t)
"""
TESTS = {
    "total": [("1 2 3\n", "6\n"), ("4 9\n", "13\n")],
    "dots": [(f"{n}\n", f"dots in the whole triangle: {n * (n + 1) // 2}\n") for n in (3, 10)],
}


def write_course(root, **assignments):
    """Each assignment maps an author to a program, or to a list of attempts."""
    for name, programs in assignments.items():
        files = {}
        for number, (given, expected) in enumerate(TESTS[name], 1):
            files |= {f"tests/{number}.in": given, f"tests/{number}.out": expected}
        for author, attempts in programs.items():
            for number, code in enumerate([attempts] if isinstance(attempts, str) else attempts):
                files[f"submissions/{author}/0{number + 1}.py"] = code
        write_files(root / name, files)
    return root
