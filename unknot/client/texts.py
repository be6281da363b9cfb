"""Answers as plain text, for any terminal."""

from textwrap import fill, indent

from .answers import Job, Judgement, Refactoring, Repair, Verification

_MOST_LINES = 20


def progress(job: Job) -> str:
    return f"number {job.position} in the queue" if job.position else job.progress or "working"


def judgement(answer: Judgement) -> str:
    headline, details = answer.verdict.replace("_", " "), []
    if failure := answer.failure:
        headline += f" on {'hidden test' if failure.hidden else 'test'} {failure.test}"
        details = _samples(input=failure.input, expected=failure.expected, got=failure.got)
    return "\n".join(
        filter(None, [headline, *details, indent(answer.message, "  "), *_counts(answer)])
    )


def refactoring(answer: Refactoring) -> str:
    if answer.passing:
        parts = [f"these pass their tests: {', '.join(answer.passing)}", *_advice(answer)]
        parts += [
            f"\nThese must pass their tests first: {', '.join(answer.failing)}",
            judgement(answer),
        ]
        return "\n".join(filter(None, [*parts, *answer.notes]))
    if answer.status == "input_fails" or not (answer.before and answer.after):
        return f"must pass its tests first: {judgement(answer)}"
    parts = [f"unchanged (CC {answer.before.cc})"]
    if answer.status == "improved" and answer.before.cc == answer.after.cc:
        parts = [f"improved, less nesting at the same CC ({answer.after.cc})"]
    elif answer.status == "improved":
        parts = [f"improved, CC {answer.before.cc} -> {answer.after.cc}"]
    return "\n".join(filter(None, [*parts, *_advice(answer), *answer.notes, *_counts(answer)]))


def _counts(answer: Judgement) -> list[str]:
    ran = [f"Tests run: {answer.tests_run}."] if answer.tests_run else []
    return [*ran, *(f"Not run: {each}." for each in answer.left_out)]


def _advice(answer: Refactoring) -> list[str]:
    parts = []
    for bug in answer.likely_bugs:
        parts += ["\n" + fill(f"Possible bug on line {bug.line}: {bug.message}", 79)]
    for number, step in enumerate(answer.steps, 1):
        change = f"CC {step.cc_change:+}" if step.cc_change else "less nesting"
        cell = f", in cell {step.cell}" if step.cell else ""
        parts += [f"\nStep {number}{cell}: {step.name} ({change}, {step.source})"]
        parts += [fill(step.lesson, 79), _hunks(step.diff)]
    for tip in answer.tips:
        place = f"cell {tip.cell}" if tip.cell else f"line {tip.line}"
        parts += [f"\nTip for {place}: {tip.name}", fill(tip.lesson, 79), _hunks(tip.diff)]
    return parts


def repair(answer: Repair) -> str:
    if answer.status == "already_passes":
        return "already passes its tests"
    parts = [judgement(answer)]
    parts += [f"Line {hint.line}: {hint.text or 'look here.'}" for hint in answer.hints]
    if answer.status == "failed":
        parts.append("No fix was found.")
    elif answer.diff:
        parts += ["A rewrite:" if answer.rewrite else "The fix:", _hunks(answer.diff)]
    return "\n".join([*parts, *answer.notes])


def verification(answer: Verification) -> str:
    headline = f"no difference on {answer.inputs_tried} inputs" if answer.same else "they differ"
    if answer.unreached:
        headline = f"not checked: none of {answer.inputs_tried} inputs ran all that changed"
    shown = _samples(**vars(answer.counterexample)) if answer.counterexample else []
    return "\n".join([headline, *shown, *answer.notes])


def _hunks(diff: str) -> str:
    return diff.split("\n", 2)[-1].rstrip("\n")


def _samples(**texts: str | None) -> list[str]:
    rows = []
    for name, text in texts.items():
        lines = [] if text is None else text.removesuffix("\n").split("\n")
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"... {len(lines) - _MOST_LINES} more lines"]
        rows += [f"  {'' if at else name:<10}{line}" for at, line in enumerate(lines)]
    return rows
