"""A summary as tables of text, for the report, the terminal and the docs alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from unknot.eval.stats import Estimate
from unknot.eval.summary import Profile, Sampled, Summary
from unknot.eval.tasks import EvalStage
from unknot.gate.gate import Decision

NONE = "–"
# Shirafuji et al., "Refactoring Programs Using Large Language Models with Few-Shot Examples".
_PROFILE = {  # the title, the format, and the paper's input and generated programs
    "cc": ("CC", ".2f", "5.65", "4.67"),
    "loc": ("LOC", ".1f", "14.82", "10.99"),
    "chars": ("Characters", ".0f", "331.35", "263.17"),
    "tokens": ("Tokens", ".0f", "106.15", "85.18"),
    "distance": ("Distance from the input", ".1f", NONE, "95.59"),
    "similarity": ("Similarity to the input", ".1%", NONE, "67.54%"),
    "comments": ("Comments", ".2f", "0.60", "0.16"),
    "comments_kept": ("Comments kept", ".1%", NONE, NONE),
    "format_distance": ("Distance from formatted code", ".1f", "21.96", "7.95"),
}


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        cells = [[cell.replace("|", r"\|") for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def shown(estimate: Estimate | None, style: str = ".1%") -> str:
    if estimate is None:
        return NONE
    if estimate.low == estimate.high:
        return format(estimate.value, style)
    interval = f"[{estimate.low:{style}}, {estimate.high:{style}}]".replace("%", "")
    return f"{estimate.value:{style}} {interval}"


def p_value(p: float | None) -> str:
    return NONE if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def verdict(summary: Summary) -> str:
    answers = summary.answers
    if not answers.programs:
        return f"No program has an answer; {summary.skipped} are left out (skipped.csv)."
    return (
        f"{sum(answers.proposers.values())} of {answers.programs} programs improved, "
        f"{shown(answers.improved)}; {summary.skipped} left out."
    )


def headline(summary: Summary) -> Table:
    """The paper's Table II, and a row for what the product returns."""
    answers, count = summary.answers, str(summary.answers.programs)
    header = ["", "Programs", "pass@1", f"pass@{summary.k}", "Compiles", "CC", "CC change"]
    before, after = (shown(each["cc"], ".2f") for each in (answers.before, answers.after))
    rows = [["input", count, NONE, NONE, NONE, before, NONE]]
    for each in _main_conditions(summary):
        rates = map(shown, (each.pass_at_1, each.pass_at_k, each.compilability))
        cc = shown(each.profile["cc"], ".2f"), shown(each.cc_change, "+.1%")
        rows.append([each.condition, str(each.programs), *rates, *cc])
    rows.append(["answer returned", count, *[NONE] * 3, after, shown(answers.cc_change, "+.1%")])
    if not summary.conditions:
        return Table(header[:2] + header[5:], [row[:2] + row[5:] for row in rows])
    return Table(header, rows)


def paper() -> Table:
    rows = [
        ["input", NONE, NONE, "100.00%", "5.65"],
        ["zero-shot", "87.44%", "93.30%", "99.99%", "4.71"],
        ["best one-shot", "89.77%", "94.77%", "99.95%", "4.78"],
        ["few-shot", "91.11%", "95.68%", "99.93%", "4.67"],
    ]
    return Table(["", "pass@1", "pass@10", "Compiles", "CC"], rows)


def conditions(summary: Summary) -> Table:
    passes = ["pass@1", f"pass@{summary.k}"]
    header = ["", *passes, *(f"{each} without copies" for each in passes), "CC", "Wilcoxon p"]
    rows = [
        [
            each.condition,
            *map(shown, (each.pass_at_1, each.pass_at_k, each.rewrite_at_1, each.rewrite_at_k)),
            shown(each.profile["cc"], ".2f"),
            p_value(each.wilcoxon_p),
        ]
        for each in summary.conditions
    ]
    return Table(header, rows)


def profiles(summary: Summary) -> Table:
    columns: dict[str, Profile] = {"Input": summary.answers.before}
    columns |= {f"Passing, {s.condition}": s.profile for s in summary.conditions[-1:]}
    columns["Answer returned"] = summary.answers.after
    rows = [
        [title, *(shown(profile[name], style) for profile in columns.values()), *theirs]
        for name, (title, style, *theirs) in _PROFILE.items()
    ]
    return Table(["", *columns, "Paper: input", "Paper: generated"], rows)


def tests(summary: Summary) -> Table:
    def r(value: float | None) -> str:
        return NONE if value is None else f"{value:.2f}"

    rows = [["Wilcoxon p: CC of input and answer", p_value(summary.answers.wilcoxon_p), NONE]]
    for last in summary.conditions[-1:]:
        rows += [
            [f"Wilcoxon p: CC of input and {last.condition}", p_value(last.wilcoxon_p), "< 0.001"],
            [f"Pearson r: pass@{summary.k} and CC, over conditions", r(summary.pass_cc_r), "0.79"],
            ["Pearson r: input's CC and distance", r(last.cc_distance_r), "0.49"],
            ["Pearson r: input's characters and distance", r(last.chars_distance_r), "0.74"],
        ]
    return Table(["", "This run", "Paper"], rows)


def fates(summary: Summary) -> Table:
    by_source = summary.answers.fates
    rows = [
        [fate.replace("_", " "), *(str(counts.get(fate, 0)) for counts in by_source.values())]
        for fate in Decision
    ]
    return Table(["Candidates", *by_source], rows)


def proposers(summary: Summary) -> Table:
    improved, removed = summary.answers.proposers, summary.answers.cc_removed
    rows = [
        [name, *(_share(each.get(name), sum(each.values())) for each in (improved, removed))]
        for name in sorted(improved | removed, key=len)
    ]
    return Table(["Steps by", "Programs improved", "CC removed"], rows)


def refactorings(summary: Summary) -> Table:
    sampled, kept = _main_conditions(summary), summary.answers.refactorings
    columns = [(each.refactorings, each.passing) for each in sampled]
    columns += [(counts, summary.answers.programs) for counts in kept.values()]
    names = sum((Counter(counts) for counts, _ in columns), Counter[str]())
    rows = [
        [name, *(_share(counts.get(name), total) for counts, total in columns)]
        for name, _ in names.most_common()
    ]
    header = [f"Passing samples, {each.condition}" for each in sampled]
    return Table(["Refactoring", *header, *(f"Answers, by {source}" for source in kept)], rows)


def _share(count: int | None, total: int) -> str:
    return f"{count} ({count / total:.0%})" if count else NONE


def _main_conditions(summary: Summary) -> list[Sampled]:
    return [
        each
        for each in summary.conditions
        if each.condition == summary.best_one_shot
        or not each.condition.startswith(EvalStage.ONE_SHOT)
    ]
