"""A run in figures. It reads the outcomes one by one, and holds a few numbers a program."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from statistics import fmean

from pydantic import TypeAdapter

from unknot.eval import stats
from unknot.eval.results import RunResults
from unknot.eval.scoring import Measures
from unknot.eval.stats import Estimate
from unknot.eval.tasks import Condition, EvalStage
from unknot.eval.teaching import general_lesson
from unknot.refactor.results import Step

_STEP = TypeAdapter(Step)
FORMAT_VERSION = 1
_MEANS = [each.name for each in fields(Measures) if each.name != "comments_kept"]

Profile = dict[str, Estimate | None]
"""The mean of each of `Measures`. `comments_kept` is a share of the students' comments."""


@dataclass(frozen=True)
class Sampled:
    """The raw samples of one condition. Its profile is of those that pass the tests."""

    condition: str
    programs: int
    compilability: Estimate | None
    pass_at_1: Estimate | None
    pass_at_k: Estimate | None
    rewrite_at_1: Estimate | None
    """pass@1 with copies of the input counted as failures."""
    rewrite_at_k: Estimate | None
    profile: Profile
    cc_change: Estimate | None
    """Relative to the inputs of the passing samples, which may be the easier ones."""
    wilcoxon_p: float | None
    cc_distance_r: float | None
    chars_distance_r: float | None
    passing: int
    refactorings: dict[str, int]
    """How many of the passing samples make each."""


@dataclass(frozen=True)
class Answers:
    """What the product returned."""

    programs: int
    improved: Estimate | None
    before: Profile
    after: Profile
    cc_change: Estimate | None
    wilcoxon_p: float | None
    proposers: dict[str, int]
    """Improved programs, by the proposers of their steps."""
    cc_removed: dict[str, int]
    fates: dict[str, dict[str, int]]
    """Candidates, by proposer and fate."""
    refactorings: dict[str, dict[str, int]]
    """Programs, by the proposer of a step and the refactorings that it makes."""


@dataclass(frozen=True)
class AssignmentRow:
    name: str
    programs: int
    improved: int
    cc_before: float
    cc_after: float
    examples: tuple[str, ...]


@dataclass(frozen=True)
class LessonCount:
    name: str
    programs: int
    text: str


@dataclass(frozen=True)
class Summary:
    version: int
    k: int
    """10, or n where there are fewer samples."""
    answers: Answers
    conditions: tuple[Sampled, ...]
    best_one_shot: str | None
    pass_cc_r: float | None
    """Between pass@k and CC, over the conditions."""
    assignments: tuple[AssignmentRow, ...]
    lessons: tuple[LessonCount, ...]
    skipped: int
    errors: int


def summarise(results: RunResults) -> Summary:
    k = min(10, results.plan.n)
    sampled = {condition: _sampled(results, condition, k) for condition in results.plan.conditions}
    one_shots = [
        each for c, each in sampled.items() if c.stage is EvalStage.ONE_SHOT and each.programs
    ]
    best = max(one_shots, key=lambda s: (_value(s.pass_at_k), _value(s.pass_at_1)), default=None)
    points = [(s.pass_at_k, s.profile["cc"]) for s in sampled.values() if s.profile["cc"]]
    return Summary(
        version=FORMAT_VERSION,
        k=k,
        answers=_answers(results),
        conditions=tuple(each for each in sampled.values() if each.programs),
        best_one_shot=best.condition if best else None,
        pass_cc_r=stats.pearson([_value(x) for x, _ in points], [_value(y) for _, y in points]),
        assignments=tuple(_assignments(results)),
        lessons=_lessons(results),
        skipped=len(results.plan.skipped),
        errors=sum(1 for _ in results.errors()),
    )


class _Totals:
    """Each program's sum of each measure over its versions, and how many were summed."""

    def __init__(self) -> None:
        self.sums: dict[str, list[float]] = defaultdict(list)
        self.counts: dict[str, list[float]] = defaultdict(list)

    def add(self, name: str, total: float, count: float = 1) -> None:
        self.sums[name].append(total)
        self.counts[name].append(count)

    def add_versions(self, original: Measures, versions: Sequence[Measures]) -> None:
        for name in _MEANS:
            values = [value for each in versions if (value := getattr(each, name)) is not None]
            self.add(name, sum(values), len(values))
        kept = sum(each.comments_kept for each in versions)
        self.add("comments_kept", kept, original.comments * len(versions))
        change = sum(each.cc - original.cc for each in versions)
        self.add("cc_change", change, original.cc * len(versions))

    def estimate(self, name: str) -> Estimate | None:
        return stats.ratio(self.sums[name], self.counts[name])

    def profile(self) -> Profile:
        return {each.name: self.estimate(each.name) for each in fields(Measures)}


def _sampled(results: RunResults, condition: Condition, k: int) -> Sampled:
    totals, means = _Totals(), defaultdict[str, list[float]](list)
    made = Counter[str]()
    for _, original, drawn in results.scored(condition):
        made.update(name for each in drawn.samples for name in each.refactorings)
        n, passing = len(drawn.samples), drawn.passing
        totals.add("compilability", sum(each.compiles for each in drawn.samples), n)
        for name, passed in (("pass", len(passing)), ("rewrite", drawn.rewrites)):
            totals.add(f"{name}_at_1", stats.pass_at_k(n, passed, 1))
            totals.add(f"{name}_at_k", stats.pass_at_k(n, passed, k))
        totals.add_versions(original, passing)
        if passing:
            means["cc_before"].append(original.cc)
            means["chars"].append(original.chars)
            means["cc"].append(fmean(each.cc for each in passing))
            means["distance"].append(fmean(each.distance for each in passing))
    rates = ("compilability", "pass_at_1", "pass_at_k", "rewrite_at_1", "rewrite_at_k")
    return Sampled(
        condition=str(condition),
        programs=len(totals.sums["compilability"]),
        **{name: totals.estimate(name) for name in (*rates, "cc_change")},
        profile=totals.profile(),
        wilcoxon_p=stats.wilcoxon(means["cc_before"], means["cc"]),
        cc_distance_r=stats.pearson(means["cc_before"], means["distance"]),
        chars_distance_r=stats.pearson(means["chars"], means["distance"]),
        passing=int(sum(totals.counts["cc"])),
        refactorings=dict(made.most_common()),
    )


def _answers(results: RunResults) -> Answers:
    before, after = _Totals(), _Totals()
    proposers, removed = Counter[str](), Counter[str]()
    fates: dict[str, Counter[str]] = defaultdict(Counter)
    made: dict[str, Counter[str]] = defaultdict(Counter)
    for program, row in results.answers():
        if not (original := results.original(program)):  # only in a run that was recovered
            continue
        before.add_versions(original, [original])
        after.add_versions(original, [Measures(**row["measures"])])
        after.add("improved", bool(row["steps"]))
        if row["steps"]:
            proposers[" and ".join(sorted({step["source"] for step in row["steps"]}))] += 1
        for step in row["steps"]:
            removed[step["source"]] -= step["cc_change"]
        named = {(step["source"], name) for step in row["steps"] for name in step["refactorings"]}
        for source, name in sorted(named):
            made[source][name] += 1
        for candidate in row["candidates"]:
            fates[candidate["source"]][candidate["fate"]] += 1
    return Answers(
        programs=len(after.sums["cc"]),
        improved=after.estimate("improved"),
        before=before.profile(),
        after=after.profile(),
        cc_change=after.estimate("cc_change"),
        wilcoxon_p=stats.wilcoxon(before.sums["cc"], after.sums["cc"]),
        proposers=dict(sorted(proposers.items())),
        cc_removed=dict(sorted(removed.items())),
        fates={source: dict(counts) for source, counts in sorted(fates.items())},
        refactorings={source: dict(each.most_common()) for source, each in sorted(made.items())},
    )


def _assignments(results: RunResults) -> Iterator[AssignmentRow]:
    for name, answers in groupby(results.answers(), lambda answer: answer[0].assignment):
        rows = [(bool(row["steps"]), row["before"]["cc"], row["after"]["cc"]) for _, row in answers]
        improved, before, after = zip(*rows, strict=True)
        examples = tuple(results.plan.assignments[name].examples)
        yield AssignmentRow(name, len(rows), sum(improved), fmean(before), fmean(after), examples)


def _lessons(results: RunResults) -> tuple[LessonCount, ...]:
    counts, texts = Counter[str](), dict[str, str]()
    for _, row in results.answers():
        taught = {
            step["name"]: general_lesson(_STEP.validate_python(step)) for step in row["steps"]
        }
        counts.update(taught.keys())
        texts = taught | texts
    return tuple(LessonCount(name, count, texts[name]) for name, count in counts.most_common())


def _value(estimate: Estimate | None) -> float:
    return estimate.value if estimate else 0
