"""Rules that are misspelt, contradict each other, or leave a loophole."""

import sys
from collections.abc import Iterator
from difflib import get_close_matches

from unknot.authoring.findings import Flaw, error, listed, warning
from unknot.course.assignment import Assignment
from unknot.course.rules import CourseRules, Level, is_syntax
from unknot.gate.policy.constraints import allowed_imports, offences
from unknot.gate.policy.levels import in_words
from unknot.gate.policy.starter import fixed_lines, given_lines
from unknot.gate.policy.usage import BUILT_INS, METHODS, usage

_KNOWN = BUILT_INS | METHODS | sys.stdlib_module_names
_SAME_WORK = {
    "sorted": {"sort": "[].sort()", "heapq": "import heapq", "bisect": "import bisect"},
    "sort": {"sorted": "sorted([])", "heapq": "import heapq", "bisect": "import bisect"},
    "reversed": {"reverse": "[].reverse()"},
    "reverse": {"reversed": "reversed([])"},
    "max": {"sorted": "sorted([])", "heapq": "import heapq"},
    "min": {"sorted": "sorted([])", "heapq": "import heapq"},
    "sum": {"math.fsum": "import math\nmath.fsum([])"},
    "count": {"collections.Counter": "import collections\ncollections.Counter()"},
}


def check_rules(assignment: Assignment) -> Iterator[Flaw]:
    rules = assignment.settings
    yield from _misspelt(assignment)
    yield from _contradictory(rules)
    yield from _loopholes(rules)
    if rules.lacks_date:
        problem = "`before_release` is set and `release` is not, so nothing is held back."
        yield warning("no-release", problem, "Add the release date, or remove `before_release`.")
    if assignment.reference:
        yield from _against_reference(assignment)


def _misspelt(assignment: Assignment) -> Iterator[Flaw]:
    rules = assignment.settings
    for key in ("forbid", "allow", "keep", "allow_imports"):
        for name in getattr(rules, key) or ():
            first = name.partition(".")[0]
            in_use = first in _KNOWN or first in assignment.reference + assignment.prelude
            if not (in_use or is_syntax(name)):
                yield from _near_miss(key, name, first)


def _near_miss(key: str, name: str, first: str) -> Iterator[Flaw]:
    """Any other unknown name may be a package's, or a module's function."""
    known = sorted(each for each in {*_KNOWN, "recursion", "ListComp"} if each[0] != "_")
    by_lower = {each.lower(): each for each in known}
    for near in get_close_matches(first.lower(), by_lower, 1, 0.8):
        problem = f"`{key}` holds `{name}`, which is no built-in, method or standard module."
        yield warning("unknown-name", problem, f"Is `{by_lower[near]}` meant?")


def _contradictory(rules: CourseRules) -> Iterator[Flaw]:
    banned = {*rules.forbid, *rules.forbid_syntax}
    for key in ("allow", "keep", "allow_imports"):
        if both := sorted(banned.intersection(getattr(rules, key) or ())):
            problem = f"`{key}` holds what is also forbidden: {listed(map(in_words, both))}."
            yield error("contradiction", problem, "Remove it from one of the two.")
    if rules.allow and rules.level is Level.ANYTHING:
        problem = "`allow` has no effect, since the level allows anything."
        yield warning("idle-allow", problem, "Set `level`.")


def _loopholes(rules: CourseRules) -> Iterator[Flaw]:
    told: set[str] = set()
    for name in rules.forbid:
        ways = _SAME_WORK.get(name.rpartition(".")[2], {})
        if free := [
            w for w, use in ways.items() if w not in told and not any(offences(rules, use))
        ]:
            told.update(free)
            problem = f"`{name}` is forbidden, but {listed(map(in_words, free))} can do its work."
            imports = allowed_imports(rules) is None and any("import" in ways[w] for w in free)
            other = ", or list the modules in `allow_imports`" if imports else ""
            yield warning("loophole", problem, f"Add to `forbid`{other}.")


def _against_reference(assignment: Assignment) -> Iterator[Flaw]:
    rules, code = assignment.settings, assignment.reference
    if beyond := [in_words(each.construct) for each in offences(rules, code)]:
        problem = f"reference.py uses what a suggestion may not: {listed(beyond)}."
        yield warning("reference-breaks-rules", problem, "If it has been taught, allow it.")
    if absent := [in_words(name) for name in rules.keep if not usage(code).homes(name)]:
        problem = f"`keep` asks for what reference.py does not use: {listed(absent)}."
        yield warning("reference-lacks-keep", problem, "Check the name in `keep`.")
    keys = {line.key for line in fixed_lines(assignment.starter, code)}
    if lost := [
        f"`{x.text.strip()}`" for x in given_lines(assignment.starter) if x.key not in keys
    ]:
        problem = f"reference.py lacks lines of starter.py that count as fixed: {listed(lost)}."
        cure = "If students are to replace a line, end it with `# TODO`."
        yield warning("starter-not-in-reference", problem, cure)
