"""Answers written by hand, so that tests of what is shown do not depend on what the rules find."""

from unknot.change.diffs import diff
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.program.metrics import measure
from unknot.refactor.results import CandidateReport, Refactoring, Status, Step, Tip
from unknot.repair.hinting import hints
from unknot.repair.results import Repair, RepairStatus
from unknot.sandbox.judge import Failure, Verdict

PROGRAM = """\
def total(xs):
    found = 0
    for x in xs:
        found += x
    return found


def is_even(n):
    if n % 2 == 0:
        return True
    return False


print(total(range(0, 3)))
"""
CHANGES = (
    ("use-sum", "    found = 0\n    for x in xs:\n        found += x\n", "    found = sum(xs)\n"),
    ("throwaway-variable", "found = sum(xs)\n    return found", "return sum(xs)"),
    (
        "return-condition",
        "if n % 2 == 0:\n        return True\n    return False",
        "return not n % 2",
    ),
)
BROKEN = "a = int(input())\nb = int(input())\nif a < b:\n    print(a)\nelse:\n    print(b + 1)\n"
MENDED = BROKEN.replace("<", ">").replace("+ 1", "+ 0")


def refactoring(code=PROGRAM, sources=("rules",) * 3):
    steps, version = [], code
    for (name, old, new), source in zip(CHANGES, sources, strict=True):
        before, version = version, version.replace(old, new)
        steps.append(Step(name, f"About {name}.", source, -1, diff(before, version), version))
    tidier = version.replace("range(0, 3)", "range(3)")
    tip = Tip("range-from-zero", "About range.", 9, diff(version, tidier))
    answer = Refactoring(
        *(Status.IMPROVED, version, measure(code), measure(version), "rules"),
        candidates=(CandidateReport("rules", "chosen", "use-sum"),),
        steps=tuple(steps),
        tips=(tip,),
        inputs_tried=50,
    )
    return answer, Source(code)


def repair(source="rules"):
    answer = Repair(
        *(RepairStatus.REPAIRED, MENDED, 2, diff(BROKEN, MENDED)),
        verdict=Verdict.WRONG_ANSWER,
        failure=Failure("1", input="3\n8\n", expected="8\n", got="3\n"),
        hints=hints(BROKEN, MENDED, False),
        source=source,
    )
    return answer, Source(BROKEN)


def by_rules():
    return load_settings(refactor={"sources": "rules"}, repair={"sources": "rules"})
