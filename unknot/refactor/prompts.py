"""The prompt: an instruction, the course's rules, worked examples, then the student's program."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import read_toml
from unknot.core.settings import RefactorSettings
from unknot.course.assignment import Assignment
from unknot.course.rules import CourseRules, Level
from unknot.engine.base import Request
from unknot.gate.policy.constraints import Constraints, allowed_imports, losses, offences
from unknot.gate.policy.levels import in_words
from unknot.gate.policy.starter import fixed_lines
from unknot.gate.policy.usage import usage
from unknot.loop.sampling import Example, chat, fenced
from unknot.refactor.units import Unit

_DATA = read_toml(Path(__file__).with_name("prompts.toml"))
_COURSE = read_toml(Path(__file__).with_name("prompts_course.toml"))
INSTRUCTION: str = _DATA["instruction"]
EXAMPLES = {row["name"]: Example(**row) for row in _DATA["examples"]}
PLAIN_EXAMPLES = {row["name"]: Example(**row) for row in _COURSE["examples"]}


def request_for(
    code: str,
    settings: RefactorSettings,
    assignment: Assignment | None = None,
    nearest: Sequence[Example] = (),
) -> Request:
    """Shows `settings.shots` examples: `nearest`, those that the assignment names, then others."""
    rules = assignment.settings if assignment else CourseRules()
    examples = chain(
        (each for each in nearest if _obeys(each, rules)),
        _general(assignment.examples if assignment else (), rules),
    )
    remarks = _remarks(code, assignment) if assignment else ()
    question = "\n".join([*remarks, fenced(code.lstrip())])
    messages = chat(" ".join(_instruction(rules)), islice(examples, settings.shots), question)
    # Code takes about a token for three bytes. An answer far longer than that is no simpler.
    max_tokens = 64 + len(code.encode()) * 2 // 3
    return Request(messages, settings.n, settings.temperature, settings.seed, max_tokens)


def untuned_request_for(
    unit: Unit, settings: RefactorSettings, assignment: Assignment, nearest: Sequence[Example] = ()
) -> Request:
    request = request_for(unit.without_prose, settings, assignment, nearest)
    return replace(request, answer_start=request.answer_start + unit.opening)


def tuned_request_for(
    unit: Unit,
    settings: RefactorSettings,
    assignment: Assignment | None,
    nearest: Sequence[Example] = (),
) -> Request:
    """The same in training as in serving. The answer may start with an import, so it is free."""
    return request_for(unit.without_prose, settings, assignment, nearest)


def when_tuned(settings: RefactorSettings) -> RefactorSettings:
    """Training, serving and evaluation must show a tuned model the same number of examples."""
    return settings.model_copy(update={"shots": settings.tuned_shots})


def _general(chosen: Sequence[str], rules: CourseRules) -> list[Example]:
    """The same for a whole class, so that an engine reads them once."""
    if unknown := [name for name in chosen if name not in EXAMPLES]:
        raise InputError(f"there is no example {unknown[0]!r}; choose from {', '.join(EXAMPLES)}")
    usual = [EXAMPLES[name] for name in dict.fromkeys([*chosen, *EXAMPLES])]
    fitting = [each for each in usual if _obeys(each, rules)]
    plain = [each for each in PLAIN_EXAMPLES.values() if _obeys(each, rules)]
    if rules.level is Level.LOOPS_AND_IFS:
        fitting = [*plain, *fitting]
    elif fitting != usual or rules.keep:
        fitting += plain

    def shows_what_stays(example: Example) -> bool:
        return any(usage(example.after).homes(name) for name in rules.keep)

    return sorted(fitting, key=lambda each: (each.name not in chosen, not shows_what_stays(each)))


def _obeys(example: Example, rules: CourseRules) -> bool:
    broken = chain(offences(rules, example.after), losses(rules, example.before, example.after))
    return next(broken, None) is None


def _instruction(rules: CourseRules) -> Iterator[str]:
    yield _COURSE["plain_instruction"] if rules.level is Level.LOOPS_AND_IFS else INSTRUCTION
    if rules.level is not Level.ANYTHING:
        yield _COURSE["levels"][rules.level]
        yield from _sentence("allow", map(in_words, rules.allow))
    yield from _sentence("forbid", map(in_words, (*rules.forbid, *rules.forbid_syntax)), "or")
    if (imports := allowed_imports(rules)) is not None:
        yield from _sentence("imports", map(in_words, imports)) or [_COURSE["no_imports"]]


def _remarks(code: str, assignment: Assignment) -> Iterator[str]:
    """`code` may be one function of the program."""
    own = Constraints(assignment, code).own
    kept = [
        name for name in assignment.settings.keep if own is not None and usage(code).homes(name)
    ]
    given = (f"`{line.text.strip()}`" for line in fixed_lines(assignment.starter, code))
    yield from _sentence("own", (in_words(each.construct) for each in own or ()))
    yield from _sentence("keep", map(in_words, kept))
    yield from _sentence("starter", given)


def _sentence(name: str, items: Iterable[str], last: str = "and") -> list[str]:
    """The sentence of this name, listing the items. Empty if there are none."""
    if not (words := list(dict.fromkeys(items))):
        return []
    listed = f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
    return [_COURSE[name].format(listed)]
