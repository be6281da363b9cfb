"""The `peers` proposer: the statements in which the nearest right programs differ."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from unknot.course.assignment import Kind
from unknot.loop.search import Candidate
from unknot.peers import Classmates, Peer
from unknot.repair.search import RepairSearch
from unknot.repair.text.naming import in_names_of, shape
from unknot.repair.text.outline import outline
from unknot.repair.text.patch import Patch

_BATCH, _MOST_ASKED = 40, 600
_TOO_SMALL_TO_BEAT = 2


def propose(search: RepairSearch, classmates: Classmates) -> None:
    """Their programs may be right or wrong. Each is run only when it is the nearest left."""
    search.take_turn("comparing with accepted programs")
    own = search.start
    called = _called(search, own)
    count = max(2, search.settings.effort // 4) if search.prober.probes else 1
    donors = _donors(search, classmates, count if len(called) < 2 else min(count, 2))
    _offer(search, own, donors, lambda donor: _graft(own, donor, called))
    if not search.kept and called:  # the fault lies outside the functions
        _offer(search, own, donors, lambda donor: in_names_of(own, donor))
    for name in called if len(called) > 1 else ():
        _improve_function(search, name, classmates, count)


def _improve_function(search: RepairSearch, name: str, classmates: Classmates, count: int) -> None:
    """Each function has its own nearest classmates."""
    own, best = search.start, search.best.code
    ours = _functions(own).get(name, "")
    if search.kept and search.bound > _TOO_SMALL_TO_BEAT and _functions(best).get(name) != ours:
        undone = Patch(own, _with_function(best, name, ours) if ours else best)
        before = undone.apply(undone.whole)  # with the student's comments and layout
        donors = _donors(search, classmates, count, name)
        _offer(
            search, before, donors, lambda donor: _graft(before, donor, [name], own), search.best
        )


def _offer(
    search: RepairSearch,
    before: str,
    donors: Sequence[Peer],
    adapted: Callable[[str], str],
    parent: Candidate | None = None,
) -> None:
    codes = {adapted(search.anonymous(each.code, "peers")): each.author for each in donors}
    offers = (Candidate(code, "peers", parent, lender=author) for code, author in codes.items())
    search.offer_trimmed(before, offers)


def _called(search: RepairSearch, own: str) -> list[str]:
    """The functions that the tests call."""
    calls = (p.given for p in search.oracle.tests if p.kind is Kind.CALL)
    names = dict.fromkeys(call.partition("(")[0] for call in calls)
    return [name for name in names if name.isidentifier()] if _functions(own) else []


def _donors(
    search: RepairSearch, classmates: Classmates, count: int, function: str | None = None
) -> list[Peer]:
    """The nearest that work and keep the course's rules, no two of one shape."""

    def form(code: str) -> tuple[int, ...]:
        return shape(_functions(code).get(function, "") if function else code)[1]

    ranked = classmates.by_edit_distance(form(search.start), form, _MOST_ASKED)
    found: dict[tuple[int, ...], Peer] = {}
    size = _BATCH if search.prober.probes else 1  # with no probes, each goes to the judge
    for at in range(0, len(ranked), size):
        batch = {p.code: p for p in ranked[at : at + size] if form(p.code) not in found}
        for code in search.prober.promising(batch):
            if len(found) < count and form(code) not in found and search.allows(code):
                found[form(code)] = batch[code]
        if len(found) >= count:
            working = search.prober.working([peer.code for peer in found.values()])
            found = {key: peer for key, peer in found.items() if peer.code in working}
            if len(found) > count // 2:
                break
    return list(found.values())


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
    """`code` with `text` for the function, whose comments go."""
    program = outline(code)
    places = {each: (start, stop) for each, start, stop in _places(code)}
    end = max((stop for _, stop in places.values()), default=0)
    start, stop = places.get(name, (end, end))
    return program.spliced(start, stop, outline(text).lines)
