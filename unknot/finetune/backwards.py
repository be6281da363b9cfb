"""Pairs made backwards: an accepted program is the target, and a clumsier version is invented."""

from dataclasses import dataclass
from itertools import islice
from random import Random

from unknot.core.cache import digest
from unknot.course.assignment import Assignment
from unknot.finetune.complicating import complicated
from unknot.gate.checks import refactoring_gate
from unknot.gate.policy.objections import objection
from unknot.loop.runtime import Runtime
from unknot.refactor.search import complexity
from unknot.refactor.teaching import unfit
from unknot.refactor.units import without_comments

_MOST_CHANGES, _LINES_A_CHANGE = 6, 5
_MOST_TRIES = 6  # for each change


@dataclass(frozen=True)
class BackwardsMiner:
    runtime: Runtime
    assignment: Assignment

    def trails(self, simple: str, tries: int) -> list[list[str]]:
        """The versions that lead to `simple`, the clumsiest first. Cached, so mining resumes."""
        judge, seed = self.runtime.judge_for(self.assignment), self.runtime.settings.refactor.seed
        found: list[list[str]] = []
        for number in range(tries):
            key = digest("backwards", judge.identity, simple, seed, number)
            if (trail := self.runtime.cache.get(key)) is None:
                trail = self._confirmed(
                    self._invented(simple, Random(digest(simple, seed, number)))
                )
                self.runtime.cache.put(key, trail)
            if trail[:-1] and trail[:-1] not in found:
                found.append(trail[:-1])
        return found

    def _invented(self, simple: str, chance: Random) -> list[str]:
        trail, size = [simple], without_comments(simple).count("\n")
        for _ in range(min(_MOST_CHANGES, 2 + size // _LINES_A_CHANGE)):
            self.runtime.check_open()
            options = islice(complicated(trail[0], chance), _MOST_TRIES)
            if not (code := next((c for c in options if self._is_hopeful(c, trail[0])), None)):
                break
            trail.insert(0, code)
        return trail

    def _confirmed(self, trail: list[str]) -> list[str]:
        """The gate is slow, so it compares the two ends. If they differ, half is tried."""
        judge = self.runtime.judge_for(self.assignment)
        while complexity(trail[0])[0] > complexity(trail[-1])[0]:
            if refactoring_gate(judge, trail[0]).check([trail[-1]])[0].passed:
                return trail
            trail = trail[len(trail) // 2 :]
        return []

    def _is_hopeful(self, code: str, simpler: str) -> bool:
        """The step back passes all of the gate but its comparison of behaviour."""
        return (
            complexity(code) > complexity(simpler)
            and not objection(code, simpler, self.assignment)
            and not unfit(code, simpler, "model")
            and self.runtime.judge_for(self.assignment).screen(code).accepted
        )
