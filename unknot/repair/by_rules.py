"""The `rules` proposer: a best-first search over small changes, led by the failing probes."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

from unknot.repair.rules import expressions, names, printing, statements
from unknot.repair.rules.program import Program
from unknot.repair.search import Search
from unknot.repair.text.outline import flaws, outline
from unknot.repair.trimming import offer_trimmed
from unknot.repair.trying.bench import STALLED, Probe, Result

_RULES = (names, printing, expressions, statements)
_MOST_MUTANTS, _MOST_KEPT, _MOST_PROBES, _MOST_LINES = 450, 30, 16, 300
_MOST_ALIKE = 2
# In the score's units: a token of distance, an unlikely start, and each better sibling.
_PRICE, _DOUBT, _CROWDING = 0.008, 0.5, 0.02


@dataclass(order=True)
class _Version:
    rank: float
    code: str = field(compare=False)
    results: list[Result] = field(compare=False)
    start: str = field(compare=False)


class Climb:
    """Goes on where it stopped, so that dearer proposers can have a turn in between."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._rows = search.start.count("\n") + 1
        self._seen = set(search.starts)
        self._behaviours = Counter[object]()
        self._probes = _telling(search)
        starts = [code for code in search.starts if code.count("\n") <= _MOST_LINES]
        self._queue = sorted(self._graded(starts[:_MOST_KEPT]))

    def go_on(self, steps: int) -> None:
        """Each step tries every small change to the most hopeful version."""
        search = self._search
        search.progress("trying small changes")
        if not self._probes and self._queue:  # only the judge can run these tests, and slowly
            for code in self._mutants(self._queue.pop(0)):
                search.offer([code], "rules")
        while steps and self._queue and self._probes:
            search.workshop.check_open()
            version = heapq.heappop(self._queue)
            self._behaviours[seen := _seen(version.results)] += 1
            is_new = self._behaviours[seen] <= _MOST_ALIKE
            if is_new and search.distance(version.code) + 1 < search.bound:
                steps -= 1
                self._step(version)

    def _step(self, version: _Version) -> None:
        search = self._search
        children = self._graded(self._better(version, self._mutants(version)), version.start)
        passing = [
            child.code
            for child in children
            if all(map(search.is_passable, child.results, self._probes))
        ]
        if search.offer(passing, "rules") and search.best and version.code != version.start:
            offer_trimmed(search, [(version.start, search.best.code)], "rules")
        for place, child in enumerate(sorted(children)):
            child.rank += _CROWDING * place
            heapq.heappush(self._queue, child)

    def _mutants(self, version: _Version) -> list[str]:
        search = self._search
        shown = [probe for probe in search.standard.tests if probe.visible]
        program = Program(version.code, shown, search.judge.assignment.prelude)
        doubt = self._suspicion(version.results)
        every = [mutant for rule in _RULES for mutant in rule.mutants(program)]
        every.sort(key=lambda mutant: mutant.cost / doubt.get(mutant.row, 0.5))
        fresh = dict.fromkeys(mutant.code for mutant in every if mutant.code not in self._seen)
        chosen = list(fresh)[: _MOST_MUTANTS // (2 if search.best else 1)]
        self._seen.update(chosen)
        return [code for code in chosen if not search.best or search.distance(code) < search.bound]

    def _suspicion(self, results: Sequence[Result]) -> dict[int, float]:
        """Ochiai's measure for each row that ran, and more for a row that raised."""
        failed = [
            r for r, p in zip(results, self._probes, strict=True) if not self._search.is_right(r, p)
        ]
        bad, every = (Counter(row for r in group for row in r.rows) for group in (failed, results))
        doubt = {row: 0.3 + bad[row] / math.sqrt(len(failed) * every[row] or 1) for row in every}
        return doubt | {0: 1} | {result.last_row: 2 for result in failed if result.error}

    def _better(self, version: _Version, mutants: list[str]) -> list[str]:
        """Those that do better on two probes where `version` fails, and a few that only differ."""
        pairs = zip(version.results, self._probes, strict=True)
        failed = [pair for pair in pairs if not self._search.is_right(*pair)]
        asked = {probe: result for result, probe in failed[:1] + failed[-1:]}
        old = sum(map(self._score, asked.values(), asked))
        results = dict(zip(mutants, self._search.bench.run(mutants, list(asked)), strict=True))
        gains = {code: sum(map(self._score, results[code], asked)) - old for code in mutants}
        alike: Counter[object] = Counter({_seen(list(asked.values())): _MOST_ALIKE})
        kept = []
        for code in sorted((code for code in mutants if gains[code] >= 0), key=lambda c: -gains[c]):
            alike[seen := _seen(results[code])] += 1
            if alike[seen] <= _MOST_ALIKE or gains[code] + old == len(asked):
                kept.append(code)
        return kept[:_MOST_KEPT]

    def _graded(self, codes: list[str], start: str | None = None) -> list[_Version]:
        search, found = self._search, []
        codes = [code for code in codes if flaws(outline(code).lines) <= search.own_flaws]
        for code, results in zip(codes, search.bench.run(codes, self._probes, True), strict=True):
            score = sum(map(self._score, results, self._probes)) / max(1, len(results))
            if len({each[:2] for each in results}) == 1 < len({p.expected for p in self._probes}):
                score = min(score, 0.25)  # one answer to everything is right now and then
            rank = _PRICE * search.distance(code) + _DOUBT * search.starts[start or code] - score
            found.append(_Version(rank, code, results, start or code))
        return found

    def _score(self, result: Result, probe: Probe) -> float:
        """Right is 1. Below that, ending well counts, and so does getting further or nearer."""
        if self._search.is_right(result, probe):
            return 1
        if result.error == "SyntaxError":
            return -1
        likeness = Indel.normalized_similarity(result.output.rstrip(), probe.expected.rstrip())
        if result.error in ("", STALLED):
            return -0.1 if result.error else 0.25 + 0.45 * likeness
        return 0.2 * likeness + 0.5 * min(1, result.last_row / self._rows) - 0.3


def _seen(results: list[Result]) -> object:
    return tuple((each.error, each.output, each.error and each.last_row) for each in results)


def _telling(search: Search) -> list[Probe]:
    """Mostly tests, and some generated inputs on which the student's program fails."""
    tests = list(search.standard.tests)
    generated = [probe for probe in search.probes[:8] if probe not in tests][:4]
    return [*tests[: _MOST_PROBES - len(generated)], *generated]
