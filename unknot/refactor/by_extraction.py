"""Extract Method as a proposer. It counts as one of the rules, and has the last turn."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from unknot.change.lessons import Lesson
from unknot.clones import CloneSettings, Declined, Extraction, extract_finding, find_clones
from unknot.core.source import parse
from unknot.loop.search import Candidate
from unknot.program.nodes import nodes_of
from unknot.program.scopes import parameters
from unknot.refactor.search import RefactorSearch, complexity

LESSON = Lesson(
    "extract-function",
    "The same steps stand in several places. Write them once as a function, and pass in what "
    "differs: a later fix then needs making only once.",
)
_SETTINGS = CloneSettings(min_lines=3, min_tokens=18)  # a student's whole program is short
_FILE = "program.py"
_MOST_GROUPS = 8
_MOST_PARAMETERS, _MOST_RESULTS = 4, 2


def extract_duplicates(search: RefactorSearch) -> None:
    """From the best version so far: any earlier, a new function would hide rewrites of the rest."""
    if search.best.is_by_excerpts:  # each try would take a check of the whole, long program
        return
    while "rules" in search.settings.sources and LESSON.name not in search.assignment.rules_off:
        search.check_time()
        best = search.best
        search.offer(
            Candidate(code, "rules", best, LESSON)
            for code in _extractions(best.code)
            if complexity(code)[0] < complexity(best.code)[0]
            and not search.constraints.breach(code)
        )
        if search.best is best:
            return


def _extractions(code: str) -> Iterator[str]:
    """Those that leave no more lines, and a function that a beginner can read."""
    files = {_FILE: code}
    for finding in islice(find_clones(files, _SETTINGS), _MOST_GROUPS):
        try:
            done = extract_finding(files, finding, repeat_comments=True)  # the gate counts them
        except Declined:
            continue
        plain = done.parameters <= _MOST_PARAMETERS and done.results <= _MOST_RESULTS
        if plain and done.lines_saved >= 0 and (named := _well_named(done)):
            yield named


def _well_named(done: Extraction) -> str | None:
    """A name made from one of its callers, as `deposit_steps` is, misleads in the others."""
    code = done.files[_FILE]
    if not done.name.endswith("_steps") or done.name.lstrip("_").startswith("compute_"):
        return code
    function = next(f for f in nodes_of(parse(code), ast.FunctionDef) if f.name == done.name)
    if not all(map(_only_raises, function.body)):
        return None
    checked = [each.arg for each in parameters(function) if each.arg != "self"] or ["state"]
    name = ("_" if done.name.startswith("_") else "") + "check_" + "_and_".join(checked)
    return None if re.search(rf"\b{name}\b", code) else re.sub(rf"\b{done.name}\b", name, code)


def _only_raises(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(body=[ast.Raise()], orelse=orelse):
            return all(map(_only_raises, orelse))
    return False
