"""The `peers` proposer: the statements in which the nearest right programs differ."""

import heapq
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from unknot.course.assignment import Kind
from unknot.repair.search import Search
from unknot.repair.text.naming import in_names_of, shape
from unknot.repair.text.outline import outline
from unknot.repair.trimming import offer_trimmed

_BATCH, _MOST_ASKED = 40, 600
_TOO_SMALL_TO_BEAT = 2


def propose(search: Search, programs: Sequence[str]) -> None:
    """`programs` may be right or wrong. Each is run only when it is the nearest that is left."""
    search.take_turn("comparing with accepted programs")
    own = search.start
    called = _called(search, own)
    count = max(2, search.settings.effort // 4) if search.probes else 1
    donors = _donors(search, own, programs, count if len(called) < 2 else min(count, 2))
    grafts = [_graft(own, donor, called) for donor in donors]
    offer_trimmed(search, [(own, graft) for graft in grafts], "peers")
    if not search.best and called:  # the fault lies outside the functions
        offer_trimmed(search, [(own, in_names_of(own, d)) for d in donors], "peers")
    for name in called if len(called) > 1 else ():
        _improve_function(search, own, name, programs, count)


def _improve_function(
    search: Search, own: str, name: str, programs: Sequence[str], count: int
) -> None:
    """Each function has its own nearest classmates."""
    ours = _functions(own).get(name, "")
    if not search.best or search.bound <= _TOO_SMALL_TO_BEAT:
        return
    best = search.best.code
    if _functions(best).get(name) != ours:
        before = _with_function(best, name, ours) if ours else best
        donors = _donors(search, ours, programs, count, name)
        grafts = [_graft(before, donor, [name], own) for donor in donors]
        offer_trimmed(search, [(before, graft) for graft in grafts], "peers")


def _called(search: Search, own: str) -> list[str]:
    """The functions that the tests call."""
    calls = (p.given for p in search.standard.tests if p.kind is Kind.CALL)
    names = dict.fromkeys(call.partition("(")[0] for call in calls)
    return [name for name in names if name.isidentifier()] if _functions(own) else []


def _donors(
    search: Search, own: str, programs: Sequence[str], count: int, function: str | None = None
) -> list[str]:
    """The nearest that work and keep the course's rules, no two of one shape."""
    ours = shape(own)[1]
    parts = {code: _functions(code).get(function, "") if function else code for code in programs}
    shapes = {code: shape(part)[1] for code, part in parts.items() if part}
    ranked = heapq.nsmallest(
        _MOST_ASKED, shapes, key=lambda code: Levenshtein.distance(ours, shapes[code])
    )
    found: dict[tuple[int, ...], str] = {}
    size = _BATCH if search.probes else 1  # with no probes, each goes to the judge
    for at in range(0, len(ranked), size):
        batch = [code for code in ranked[at : at + size] if shapes[code] not in found]
        for code in search.promising(batch):
            if len(found) < count and shapes[code] not in found and search.allows(code):
                found[shapes[code]] = code
        if len(found) >= count and (found := _sound(search, found)) and len(found) > count // 2:
            break
    return list(found.values())


def _sound(search: Search, found: dict[tuple[int, ...], str]) -> dict[tuple[int, ...], str]:
    working = search.working(list(found.values()))
    return {key: code for key, code in found.items() if code in working}


def _graft(into: str, donor: str, names: Sequence[str], own: str | None = None) -> str:
    """`into` with the donor's functions of these names, and the helpers and imports they need."""
    theirs, ours = _functions(donor), _functions(own or into)
    if not names or any(name not in theirs for name in names):
        return in_names_of(into, donor)
    wanted = list(names)
    for name in wanted:
        used = shape(theirs[name])[0]
        is_kept = _functions(into) if own else {}
        wanted += [n for n in theirs if n in used and n not in wanted and n not in is_kept]
    for name in wanted:
        into = _with_function(into, name, in_names_of(ours.get(name, ""), theirs[name]))
    used = shape(into)[0]
    imports = (line for line in outline(donor).lines if line.words[0] in ("import", "from"))
    needed = (line.text for line in imports if not line.depth and line.words[-1] in (*used, "*"))
    return "".join(f"{text}\n" for text in needed if text not in into) + into


@lru_cache(maxsize=1 << 14)
def _functions(code: str) -> dict[str, str]:
    """The outermost functions by name, without comments. Of two with one name, the last counts."""
    program = outline(code)
    return {
        name: "".join(f"{'    ' * line.depth}{line.text}\n" for line in program.lines[start:stop])
        for name, start, stop in _places(code)
    }


def _places(code: str) -> Iterator[tuple[str, int, int]]:
    program = outline(code)
    for at, line in enumerate(program.lines):
        if not line.depth and line.words[0] == "def" and len(line.words) > 1:
            yield line.words[1], at, program.end(at)


def _with_function(code: str, name: str, text: str) -> str:
    """`code` with `text` for the function, by a patch, so that its comments stay."""
    program = outline(code)
    places = {each: (start, stop) for each, start, stop in _places(code)}
    end = max((stop for _, stop in places.values()), default=0)
    start, stop = places.get(name, (end, end))
    return program.spliced(start, stop, outline(text).lines)
