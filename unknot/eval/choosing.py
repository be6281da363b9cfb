"""The paper's choice of worked examples for each assignment."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from unknot.eval.options import ExampleScore
from unknot.eval.programs import ListedProgram
from unknot.eval.results import RunResults
from unknot.eval.tasks import Condition, EvalStage
from unknot.refactor.prompts import EXAMPLES

ONE_SHOTS = tuple(Condition(EvalStage.ONE_SHOT, name) for name in EXAMPLES)
_OWN_WEIGHT = 1000


def example_scores(
    results: RunResults, programs: Sequence[ListedProgram], score: ExampleScore
) -> dict[str, Counter[str]]:
    """By assignment, then by example."""
    scores: dict[str, Counter[str]] = defaultdict(Counter)
    for condition in ONE_SHOTS:
        for program, original, drawn in results.scored(condition, programs):
            gains = [max(0, original.cc - each.cc) for each in drawn.passing]
            earned = sum(gains) if score is ExampleScore.CC else len(gains)
            scores[program.assignment][condition.example] += earned
    return dict(scores)


def choose(scores: Mapping[str, Counter[str]], shots: int) -> dict[str, tuple[str, ...]]:
    """The best by 1000 x the assignment's score + the overall score. Ties keep the usual order."""
    overall = sum(scores.values(), Counter[str]())

    def best(own: Counter[str]) -> tuple[str, ...]:
        ranked = sorted(EXAMPLES, key=lambda name: -(_OWN_WEIGHT * own[name] + overall[name]))
        return tuple(ranked[:shots])

    return {assignment: best(own) for assignment, own in scores.items()}
