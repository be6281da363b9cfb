"""The `peers` proposer: classmates' programs, functions and passages, in the student's names."""

from collections.abc import Iterable, Iterator
from itertools import islice

from unknot.change import minimise
from unknot.change.functions import functions, splice
from unknot.change.restore import restore
from unknot.core.source import parse
from unknot.gate.policy.constraints import Constraints
from unknot.loop.search import Candidate
from unknot.peers import Classmates, Peer, in_frame_of, in_names_of
from unknot.program.metrics import similarity
from unknot.program.references import References
from unknot.refactor.closeness import rewritten
from unknot.refactor.salvage import salvage, trimmed
from unknot.refactor.search import RefactorSearch, complexity
from unknot.refactor.teaching import unfit

_MOST_JUDGED, _NEIGHBOURS = 24, 4  # of each lower complexity
_MOST_LEVELS = 8
_MOST_CHECKS, _MOST_SALVAGED = 8, 3
_EDIT_LENDERS, _MOST_EDITS = 10, 3


def whole_programs(search: RefactorSearch, classmates: Classmates) -> list[Candidate]:
    """The simplest of the near programs that passes the gate, or a sound part of a simpler one."""
    base, offers = search.original, dict[str, Peer]()
    for cc in _levels_below(complexity(search.best.code)[0]):
        for peer in _accepted(search, classmates.with_cc(base.code, cc)):
            if code := in_names_of(base.code, in_frame_of(base.code, peer.code)):
                offers.setdefault(code, peer)
    whole, failed = _first_to_pass(search, base, offers)
    failed.sort(key=lambda each: -similarity(base.code, each.code))
    parts = [salvage(search, [each], search.best) for each in failed[:_MOST_SALVAGED]]
    return list(filter(None, (trimmed(search, version) for version in (whole, *parts) if version)))


def single_functions(search: RefactorSearch, classmates: Classmates) -> list[Candidate]:
    """The best version so far with one function after another swapped for a classmate's."""
    start = version = search.best
    own = functions(start.code)
    for function in own:
        if len(own) == 1 and function.code.strip() == start.code.strip():
            break  # it is the whole program
        offers: dict[str, Peer] = {}
        for cc in _levels_below(function.cc):
            for peer in _accepted(search, classmates.with_function(function, cc)):
                theirs = in_names_of(version.code, peer.code)
                if code := theirs and splice(version.code, function.name, theirs):
                    offers.setdefault(restore(version.code, code), peer)
        if swapped := _first_to_pass(search, version, offers, function.name)[0]:
            version = trimmed(search, swapped) or version
    return [] if version is start else [version]


def single_edits(search: RefactorSearch, classmates: Classmates) -> list[Candidate]:
    """The best version so far with one passage after another as a near classmate has it.

    A program that is no simpler as a whole, or is too far away, may still do one thing better.
    """
    start = version = search.best
    if complexity(start.code)[0] == 1:
        return []
    original = search.original.code
    near = _accepted(search, classmates.nearest(original), _EDIT_LENDERS)
    lent = {in_frame_of(original, _tidied(search, peer.code)): peer for peer in near}
    for _ in range(_MOST_EDITS):
        offers = {
            code: lent[theirs] for theirs in lent for code in _edited(search, version, theirs)
        }
        edited = _first_to_pass(search, version, offers)[0]
        if not (edited and (fit := trimmed(search, edited))):
            break
        version = fit
    return [] if version is start else [version]


def _tidied(search: RefactorSearch, code: str) -> str:
    tidy = rewritten(search, code) if "rules" in search.settings.sources else code
    return code if Constraints(search.assignment, code).breach(tidy) else tidy


def _edited(search: RefactorSearch, base: Candidate, classmate: str) -> Iterator[str]:
    if whole := in_names_of(base.code, classmate):
        for code in (whole, *minimise.parts(base.code, whole)):
            search.check_time()
            if complexity(code)[0] >= complexity(base.code)[0] or search.too_far(code, "peers"):
                continue
            if not (search.for_student and unfit(base.code, search.shown(code), "peers")):
                yield code


def _levels_below(cc: int) -> list[int]:
    """For a very complex program: the simplest, and the nearest below it."""
    levels, half = list(range(1, cc)), _MOST_LEVELS // 2
    return levels if len(levels) <= _MOST_LEVELS else levels[:half] + levels[-half:]


def _accepted(
    search: RefactorSearch, peers: Iterable[Peer], most: int = _NEIGHBOURS
) -> Iterator[Peer]:
    search.progress("looking at classmates' programs")
    judged = islice(peers, _MOST_JUDGED)
    fair = (peer for peer in judged if not _may_dodge_a_ban(search, peer.code))
    accepted = (peer for peer in fair if search.test(peer.code).passed)
    return (Peer(p.author, search.anonymous(p.code, "peers")) for p in islice(accepted, most))


def _may_dodge_a_ban(search: RefactorSearch, code: str) -> bool:
    """Where `sorted` is banned some use `heapq`. No list of names foresees every such way."""
    if not search.assignment.settings.forbid:
        return False
    return not References(parse(code)).modules <= References(parse(search.original.code)).modules


def _first_to_pass(
    search: RefactorSearch, base: Candidate, offers: dict[str, Peer], function: str | None = None
) -> tuple[Candidate | None, list[Candidate]]:
    """Tries the simplest and then the closest first. Gives those that failed before it too."""
    original, failed, checks = search.original.code, list[Candidate](), 0
    simpler = (code for code in offers if complexity(code)[0] < complexity(base.code)[0])
    for code in sorted(simpler, key=lambda c: (complexity(c)[0], -similarity(original, c))):
        checks += 0 if search.too_far(code, "peers") else 1
        if checks > _MOST_CHECKS:
            break
        candidate = Candidate(code, "peers", base, lender=offers[code].author, function=function)
        if kept := search.offer([candidate]):
            return kept, failed
        failed.append(candidate)
    return None, failed
