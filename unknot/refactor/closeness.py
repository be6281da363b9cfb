"""How far from the student's program a model may go once it knows classmates' code."""

from functools import lru_cache

from unknot.refactor.rules import rewrites
from unknot.refactor.search import RefactorSearch, complexity, nearness

_MOST_REWRITES = 20
_LEEWAY = 0.05


def floor_for_model(search: RefactorSearch) -> float:
    """The setting, or about as far as the rules would go, if that is further.

    A loop that becomes one call leaves little of the text, and is the student's program still.
    The rules only measure here. Nothing that they write is shown, so it needs no gate.
    """
    original = search.original.code
    floor, reach = search.settings.min_similarity, nearness(original, rewritten(search, original))
    return floor if reach >= floor else max(0, reach - _LEEWAY)


def rewritten(search: RefactorSearch, code: str) -> str:
    """What the rules would make of it if the gate refused nothing."""
    for _ in range(_MOST_REWRITES):
        search.check_time()
        if (simpler := _simpler(code)) is None:
            break
        code = simpler
    return code


@lru_cache(maxsize=4096)
def _simpler(code: str) -> str | None:
    return next((r.code for r in rewrites(code) if complexity(r.code) < complexity(code)), None)
