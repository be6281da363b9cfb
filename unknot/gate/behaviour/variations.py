"""New inputs made from known ones, to reach what the tests' layout and values never do."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from unknot.core.source import parse_fragment
from unknot.core.unparsing import unparse
from unknot.course.assignment import File, Kind
from unknot.gate.behaviour import calls, oddities
from unknot.gate.behaviour.parts import BETWEEN
from unknot.gate.behaviour.randomness import InputRandom
from unknot.gate.behaviour.runs import Outcome, Trial
from unknot.gate.behaviour.shape import Fit

_FRACTION = re.compile(r"(?<=[0-9])\.[0-9]+")
_PLAIN_PATH = re.compile(r"(\w[\w .-]*/)*\w[\w .-]*")
_MOST_STATEMENTS, _MOST_HOLES = 40, 6


def keeps_structure(trial: Trial, fractions: bool) -> bool:
    """With `fractions`, one may stand where the tests have whole numbers."""
    texts = {trial.text, _FRACTION.sub("", trial.text)} if fractions else {trial.text}
    return any(trial.shape and trial.shape.fit(text) is not Fit.BROKEN for text in texts)


def passes_none(trial: Trial) -> bool:
    values = calls.split(trial.main, {})[1] if trial.kind is not Kind.INPUT else []
    return any(value is None for value in values)


def _with_part(trial: Trial, at: int, text: str) -> Trial:
    parts = trial.frame.split(trial.text)
    parts[at] = text.replace(BETWEEN, "")
    return replace(trial, text=BETWEEN.join(parts))


def _texts(trial: Trial) -> list[tuple[int, str]]:
    """Its parts that are not code, each with its place."""
    parts = list(enumerate(trial.frame.split(trial.text)))
    return parts if trial.kind is Kind.INPUT else parts[:-1]


def varied(trial: Trial, rng: InputRandom) -> Trial:
    """With one value changed to an odd or a bad one."""
    template, values = calls.split(trial.main, {}) if trial.kind is not Kind.INPUT else ("", [])
    texts = _texts(trial)
    if values and not (texts and rng.chance(0.5)):
        at = rng.randrange(len(values))
        values[at] = oddities.odd_value(values[at], values[:at] + values[at + 1 :], rng)
        return _with_part(trial, -1, calls.fill(template, values))
    if not texts:
        return trial
    at, text = rng.choice(texts)
    return _with_part(trial, at, oddities.odd_input(text, rng))


def reworded(trials: Sequence[Trial], count: int, rng: InputRandom) -> Iterator[Trial]:
    """Calls with their words in new combinations."""
    split = [(each, *calls.split(each.main, {})) for each in trials if each.kind is not Kind.INPUT]
    worded = [each for each in split if any(oddities.words_in(each[2]))]
    words = sorted({word for *_, values in worded for word in oddities.words_in(values)})
    for trial, template, values in rng.choices(worded, k=count) if worded else ():
        new = oddities.with_other_words(values, words, rng)
        yield _with_part(trial, -1, calls.fill(template, new))


def mistyped(trial: Trial) -> Iterator[Trial]:
    for at, text in _texts(trial):
        yield from (_with_part(trial, at, new) for new in oddities.mistyped(text))


def malformed(trial: Trial, words: Sequence[str]) -> Iterator[Trial]:
    """`words` are the program's own."""
    for at, text in _texts(trial):
        yield from (_with_part(trial, at, new) for new in oddities.unusual_texts(text, words))
        yield from (_with_part(trial, at, new) for new in oddities.malformed(text))
    template, values = calls.split(trial.main, {}) if trial.kind is not Kind.INPUT else ("", [])
    for at, value in enumerate(values[:_MOST_HOLES]):
        for wrong in oddities.wrong_values(value, words):
            changed = [*values[:at], wrong, *values[at + 1 :]]
            yield _with_part(trial, -1, calls.fill(template, changed))


def aliased(trial: Trial) -> Iterator[Trial]:
    """With one list as two arguments, and with one row several times in a table."""
    if trial.kind is Kind.INPUT:
        return
    tree = parse_fragment(trial.main)
    for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
        given = list(call.args)
        lists = [at for at, value in enumerate(given) if isinstance(value, ast.List)]
        if len(lists) > 1:
            call.args[lists[0]] = call.args[lists[1]] = ast.Name("my_list", ast.Load())
            yield _script(trial, f"my_list = {unparse(given[lists[0]])}\n{unparse(tree)}")
        for at in lists:
            rows = vars(given[at])["elts"]
            if len(rows) > 1 and all(isinstance(row, ast.List) for row in rows):
                call.args = list(given)
                call.args[at] = ast.List([ast.Name("my_row", ast.Load())] * len(rows), ast.Load())
                yield _script(trial, f"my_row = {unparse(rows[0])}\n{unparse(tree)}")
        call.args = given


def sequence(trials: Sequence[Trial], rng: InputRandom) -> Trial:
    """Calls from several inputs, in turn on one module, and where they can be, on one object."""
    first = rng.choice(trials)
    suited = [one for one in trials if (one.frame, one.secret) == (first.frame, first.secret)]
    steps = _statements(first)
    for _ in range(rng.randint(1, 3)):
        others = _statements(first if rng.chance(0.3) else rng.choice(suited))
        if len(others) > 1 and rng.chance(0.7):
            steps.insert(rng.randint(1, len(steps)), rng.choice(others[1:]))
        else:
            steps += others
    return _script(first, "\n".join(steps[:_MOST_STATEMENTS]))


def _statements(trial: Trial) -> list[str]:
    """`Stack().push(1)` becomes three, so that the object can be used again and looked at."""
    match body := parse_fragment(trial.main).body:
        case [ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name(kind)) as made) as method))]:
            method.value = ast.Name(name := f"my_{kind.lower()}", ast.Load())
            return [f"{name} = {unparse(made)}", unparse(body[0]), name]
    return [unparse(statement) for statement in body]


def _script(origin: Trial, code: str) -> Trial:
    kind = Kind.DOCTEST if origin.kind is Kind.CALL else origin.kind
    return replace(origin.with_main(code), kind=kind)


def run_again(trial: Trial, outcome: Outcome) -> Trial | None:
    """The same input where the files that it wrote are already there. None if it made none."""
    frame, parts = trial.frame, trial.frame.split(trial.text)
    known = {*frame.varied, *(file.path for file in frame.fixed)}
    made = {
        path: data
        for path, data in outcome.files.items()
        if data is not None and path not in known and _PLAIN_PATH.fullmatch(path)
    }
    texts = {p: d.decode() for p, d in made.items() if d.isascii() and BETWEEN.encode() not in d}
    binary = tuple(File(path, data) for path, data in made.items() if path not in texts)
    if not made:
        return None
    frame = replace(frame, varied=(*frame.varied, *texts), fixed=(*frame.fixed, *binary))
    text = BETWEEN.join([*parts[:-1], *texts.values(), parts[-1]])
    return replace(trial, text=text, shape=None, frame=frame)
