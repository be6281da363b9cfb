"""A suggestion in the terminal, and the progress towards it."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from unknot.cli.options import printable
from unknot.cli.reports import judgement_text, tests_text
from unknot.core.source import Source
from unknot.loop.sampling import Progress
from unknot.refactor.results import NO_ANSWER, Refactoring, Status, Step, Tip

_QUIET_SECONDS = 10  # between lines of progress in a log
_MEASURES = {"cc": "CC", "cognitive": "cognitive", "loc": "lines", "tokens": "tokens"}


@contextmanager
def progress_line() -> Iterator[Progress]:
    """On standard error: one line that rewrites itself, or in a log a line now and then."""
    last = started = time.monotonic()
    live = sys.stderr.isatty()

    def show(text: str) -> None:
        nonlocal last
        now = time.monotonic()
        line = printable(f"{text} ({now - started:.0f} s)" if text else "")
        if live:
            print(f"\r\033[K{line[-79:]}", end="\r", file=sys.stderr, flush=True)
        elif text and now - last > _QUIET_SECONDS:
            last = now
            print(line, file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")


def save(file: Path, source: Source, code: str) -> None:
    copy = source.replace(file, code)
    print(printable(f"Saved {file}. The old program is in {copy}."), file=sys.stderr)


class _Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False)

    def write(self, text: str, style: str = "", wrap: bool = True) -> None:
        self.console.print(Text(printable(text), style), soft_wrap=not wrap)

    def write_diff(self, diff: str) -> None:
        body = printable(diff.split("\n", 2)[-1].rstrip("\n"))
        coloured = Syntax("", "diff", theme="ansi_dark").highlight(body)
        self.console.print(coloured, soft_wrap=True, end="")


def show_first_steps(file: Path, steps: Sequence[Step]) -> None:
    if steps:
        screen = _Screen()
        screen.write(f"{file}: found so far, while the model looks for more", "bold", wrap=False)
        _show_steps(screen, steps)
        screen.write("")


def show_refactoring(file: Path, answer: Refactoring, shown: Sequence[Step] = ()) -> None:
    """Steps that are already `shown` are left out, if the answer starts with them."""
    screen = _Screen()
    write = screen.write
    if answer.status is Status.INPUT_FAILS:
        _show_failing(screen, file, answer)
        return
    write(f"{file}: {_headline(answer)}", "bold", wrap=False)
    for bug in answer.likely_bugs:
        write(f"\nPossible bug on line {bug.line}", "bold yellow")
        write(bug.message)
    if answer.steps:
        is_kept = [*answer.steps[: len(shown)]] == [*shown]
        _show_steps(screen, answer.steps, len(shown) if is_kept else 0)
        screen.console.print("", _table(answer))
        inputs = "one input" if answer.inputs_tried == 1 else f"{answer.inputs_tried} inputs"
        tried = f" and behaves as the original on {inputs}"
        write(f"It passes the tests{tried}." if answer.inputs_tried else "It passes the tests.")
    _show_tips(screen, answer.tips)
    for note in (*answer.notes, *tests_text(answer)):
        write(note)
    if counts := Counter(candidate.fate.replace("_", " ") for candidate in answer.candidates):
        write("Candidates: " + ", ".join(f"{n} {name}" for name, n in counts.most_common()), "dim")


def _show_failing(screen: _Screen, file: Path, answer: Refactoring) -> None:
    if not answer.passing:
        screen.write(f"{file} must pass its tests first: {judgement_text(answer)}", wrap=False)
        return
    screen.write(f"{file}: these pass their tests: {', '.join(answer.passing)}", "bold")
    _show_steps(screen, answer.steps)
    _show_tips(screen, answer.tips)
    screen.write(f"\nThese must pass their tests first: {', '.join(answer.failing)}", "bold")
    screen.write(f"{judgement_text(answer)}\n`unknot repair` gives hints for them.", wrap=False)


def _show_tips(screen: _Screen, tips: Sequence[Tip]) -> None:
    for tip in tips:
        place = f"cell {tip.cell}" if tip.cell else f"line {tip.line}"
        screen.write(f"\nTip for {place}: {tip.name}", "bold")
        screen.write(tip.lesson)
        screen.write_diff(tip.diff)


def _show_steps(screen: _Screen, steps: Sequence[Step], start: int = 0) -> None:
    write = screen.write
    for number, step in enumerate(steps[start:], start + 1):
        change = f"CC {step.cc_change:+}" if step.cc_change else "less nesting"
        cell = f", in cell {step.cell}" if step.cell else ""
        write(f"\nStep {number}{cell}: {step.name} ({change}, {step.source})", "bold")
        if step.refactorings:
            write("Refactoring: " + ", ".join(step.refactorings), "dim")
        write(step.lesson)
        screen.write_diff(step.diff)


def _headline(answer: Refactoring) -> str:
    assert answer.before and answer.after
    if answer.status is Status.UNCHANGED and NO_ANSWER in answer.notes:
        return f"unchanged, the model gave no answer (CC {answer.before.cc})"
    if answer.status is Status.UNCHANGED:
        return f"unchanged, no simpler version found (CC {answer.before.cc})"
    if answer.before.cc == answer.after.cc:
        return f"improved, less nesting at the same CC ({answer.after.cc})"
    return f"improved, CC {answer.before.cc} -> {answer.after.cc}"


def _table(answer: Refactoring) -> Table:
    table = Table("", box=None, pad_edge=False)
    for title in _MEASURES.values():
        table.add_column(title, justify="right")
    for name, metrics in (("before", answer.before), ("after", answer.after)):
        table.add_row(name, *(str(getattr(metrics, key)) for key in _MEASURES))
    return table
