"""Few-shot examples: classmates' fixes of programs that fail the tests as the student's does."""

from itertools import groupby, islice, pairwise

from rapidfuzz.distance import Hamming

from unknot.loop.sampling import Example
from unknot.peers import Classmates
from unknot.repair.search import RepairSearch
from unknot.repair.text.tokens import distance

_MOST_AUTHORS, _MOST_ATTEMPTS = 300, 6


def nearest_shots(search: RepairSearch, code: str, classmates: Classmates) -> list[Example]:
    """By the Hamming distance between the vectors of failed tests, and the nearest last."""
    by_author = groupby(classmates.peers, lambda peer: peer.author)
    histories = (list(attempts)[-_MOST_ATTEMPTS:] for _, attempts in by_author)
    several = islice((history for history in histories if len(history) > 1), _MOST_AUTHORS)
    pairs = [Example(a.author, a.code, b.code) for each in several for a, b in pairwise(each)]
    if not (pairs and search.settings.shots):
        return []
    codes = list(dict.fromkeys([code, *(each for s in pairs for each in (s.before, s.after))]))
    tests = search.oracle.tests
    failed = {
        each: [not search.prober.is_right(*pair) for pair in zip(results, tests, strict=True)]
        for each, results in zip(codes, search.prober.runner.run(codes, tests), strict=True)
    }
    search.check_time()
    fixes = [shot for shot in pairs if not any(failed[shot.after])]
    fixes.sort(
        key=lambda s: (Hamming.distance(failed[code], failed[s.before]), distance(code, s.before))
    )
    sound = (
        shot
        for shot in fixes
        if search.allows(shot.after)
        and not any(map(search.disclosure.hidden_values, (shot.before, shot.after)))
        and search.judge.screen(shot.after).accepted
        and not search.judge.screen(shot.before).accepted
    )
    shots = list(islice(sound, search.settings.shots))
    search.examples_by.update(shot.name for shot in shots)
    return shots[::-1]
