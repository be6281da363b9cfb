"""Rewrites of the answer that read better and leave its CC as it is."""

from collections.abc import Iterator
from itertools import islice

from unknot.change.diffs import diff
from unknot.change.edits import Change
from unknot.change.lessons import Lesson
from unknot.change.restore import meaning
from unknot.change.sentences import text_of
from unknot.core.notebooks import cell_at
from unknot.loop.search import Candidate
from unknot.refactor.results import Tip
from unknot.refactor.search import RefactorSearch, complexity
from unknot.refactor.teaching import teach

_MOST_TIPS, _MOST_CHECKS = 3, 12


def tips(search: RefactorSearch, best: Candidate) -> Iterator[Tip]:
    """Each is finished, checked against the student's program, and explained, as a step is.

    No two change the same line, so a student can follow them all.
    """
    search.check_time()
    if "rules" not in search.settings.sources:
        return
    told, taken, cc = set[str](), set[int](), complexity(best.code)[0]
    found = (each for each in search.rewrites(best.code) if each.rule.name not in told)
    neutral = (each for each in found if complexity(each.code)[0] == cc)
    for rewrite in islice(neutral, _MOST_CHECKS):
        lesson = Lesson(rewrite.rule.name, rewrite.rule.lesson)
        code = search.ready(Candidate(rewrite.code, "rules", best, lesson)).code
        rows = Change(best.code, code).old_rows
        if rows & taken or complexity(code)[0] != cc or meaning(code) == meaning(best.code):
            continue
        if (ruling := search.check(code)).passed:
            taken |= rows
            search.notes += ruling.evidence.notes if ruling.evidence else ()
            name, said = teach(best.code, code, lesson)
            told.add(name)
            yield Tip(
                name,
                text_of(said),
                rewrite.line,
                diff(best.code, code),
                said,
                cell_at(best.code, rewrite.line),
            )
            if len(told) == _MOST_TIPS:
                return
