"""How far from the student's program a model may go once it knows classmates' code."""

from functools import lru_cache

from unknot.refactor.rules import rewrites
from unknot.refactor.search import RefactorSearch, complexity, nearness

_MOST_REWRITES = 20
_MARGIN = 0.05


def floor_for_model(search: RefactorSearch) -> float:
    """The setting, or about as far as the rules would go, if that is further.

    A loop that becomes one call leaves little of the text, and is the student's program still.
    The rules only measure here. Nothing that they write is shown, so it needs no gate.
    """
    original = search.original.code
    floor, reach = search.settings.min_similarity, nearness(original, rewritten(search, original))
    return floor if reach >= floor else max(0, reach - _MARGIN)


def rewritten(search: RefactorSearch, code: str) -> str:
    """What the rules would make of it if the gate refused nothing."""
    done = _rewritten(code)
    if not done:
        for _ in range(_MOST_REWRITES):
            found = (each.code for each in rewrites(code, search.check_time))
            if not (simpler := next((c for c in found if complexity(c) < complexity(code)), None)):
                break
            code = simpler
        done.append(code)
    return done[0]


@lru_cache(maxsize=1024)
def _rewritten(code: str) -> list[str]:
    """Holds the result once it is known, since many searches tidy one classmate's program."""
    return []
