"""Code that the tests of `clones` and of the editor server share."""

from textwrap import indent

STEPS = """\
total = 0
count = 0
for score in scores:
    if score > 50:  # a pass
        total += score
        count += 1
mean = total / max(count, 1)
"""


def function(name, body=STEPS, end="return mean"):
    return f"def {name}(scores):\n{indent(body + end, '    ')}\n"


FIRST = function("exams", end="return round(mean)")
SECOND = function("essays", STEPS.replace("total", "points").replace("50", "40"), "print(mean)")
BOTH = f"{FIRST}\n\n{SECOND}"
