"""Seeded random programs in both languages: a known refactoring is applied, and comes back."""

import random
import re
from dataclasses import dataclass, replace

import pytest

from unknot.explain import Explanation, Language, explain_texts

SEEDS = range(12)
WORDS = ["price", "count", "width", "depth", "score", "limit", "speed", "total", "level", "angle"]


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[str, ...]
    steps: tuple[tuple[str, str], ...]
    """Each gives a new variable its value."""
    result: str


def expression(dice, known):
    left, right = dice.sample(known, 2)
    return f"{left} {dice.choice('+-')} {right} * {dice.randrange(2, 999)}"


def program(dice):
    functions = []
    for number in range(dice.randint(2, 5)):
        names = dice.sample(WORDS, dice.randint(5, 8))
        steps = [(names[at], expression(dice, names[:at])) for at in range(2, len(names))]
        if functions:
            steps[0] = names[2], f"{dice.choice(functions).name}({names[0]}, {names[1]} + 1)"
        result = " + ".join(names)
        functions.append(Function(f"work{number}", tuple(names[:2]), tuple(steps), result))
    return functions


def text(functions, language):
    rows = []
    for each in functions:
        if language is Language.PYTHON:
            rows.append(f"def {each.name}({', '.join(each.parameters)}):")
            rows += [f"    {name} = {value}" for name, value in each.steps]
            rows.append(f"    return {each.result}")
        else:
            rows.append(f"int {each.name}({', '.join('int ' + p for p in each.parameters)}) {{")
            rows += [f"    int {name} = {value};" for name, value in each.steps]
            rows += [f"    return {each.result};", "}"]
    return "\n".join(rows) + "\n"


def respelled(function, pattern, new):
    def one(words):
        return re.sub(pattern, new, words)

    steps = tuple((one(name), one(value)) for name, value in function.steps)
    parameters = tuple(map(one, function.parameters))
    return Function(one(function.name), parameters, steps, one(function.result))


def instead(functions, old, *new):
    return [made for each in functions for made in (new if each is old else [each])]


def rename_variable(functions, one, dice):
    return instead(functions, one, respelled(one, dice.choice(one.steps)[0], "fresh"))


def rename_parameter(functions, one, dice):
    return instead(functions, one, respelled(one, dice.choice(one.parameters), "given"))


def rename_method(functions, one, dice):
    return [respelled(each, one.name, "compute") for each in functions]


def extract_variable(functions, one, dice):
    *steps, (name, value) = one.steps
    left, sign, part = value.split(" ", 2)
    steps += [("part", part), (name, f"{left} {sign} part")]
    return instead(functions, one, replace(one, steps=tuple(steps)))


def extract_method(functions, one, dice):
    at = dice.randrange(1, len(one.steps))
    known = (*one.parameters, *(name for name, _ in one.steps[:at]))
    helper = Function("helper", known, one.steps[at:], one.result)
    rest = replace(one, steps=one.steps[:at], result=f"helper({', '.join(known)})")
    return instead(functions, one, helper, rest)


def add_parameter(functions, one, dice):
    changed = instead(functions, one, replace(one, parameters=(*one.parameters, "extra")))
    return [respelled(each, rf"({one.name}\(.*)\)", r"\1, 0)") for each in changed]


def reorder_parameter(functions, one, dice):
    changed = instead(functions, one, replace(one, parameters=one.parameters[::-1]))
    return [respelled(each, rf"({one.name})\((.*), (.*)\)", r"\1(\3, \2)") for each in changed]


REFACTORINGS = {
    rename_variable: ("Rename Variable", "Rename Variable"),
    rename_parameter: ("Rename Parameter", "Rename Parameter"),
    rename_method: ("Rename Method", "Rename Method"),
    extract_variable: ("Extract Variable", "Inline Variable"),
    extract_method: ("Extract Method", "Inline Method"),
    add_parameter: ("Add Parameter", "Remove Parameter"),
    reorder_parameter: ("Reorder Parameter", "Reorder Parameter"),
}


def versions(refactor, seed, language):
    dice = random.Random(f"{refactor.__name__} {seed}")
    before = program(dice)
    after = refactor(before, dice.choice(before), dice)
    return text(before, language), text(after, language), dice


def kinds(findings):
    return [each.type for each in findings]


@pytest.mark.parametrize("language", Language)
@pytest.mark.parametrize("refactor", REFACTORINGS)
def test_a_refactoring_comes_back_and_so_does_its_inverse(refactor, language):
    for seed in SEEDS:
        before, after, _ = versions(refactor, seed, language)
        for kind, pair in zip(
            REFACTORINGS[refactor], [(before, after), (after, before)], strict=True
        ):
            found = explain_texts(*pair, language)
            assert kinds(found.refactorings + found.behavior_changes) == [kind], seed


@pytest.mark.parametrize("language", Language)
@pytest.mark.parametrize("refactor", REFACTORINGS)
def test_a_changed_number_is_found_beside_the_refactoring(refactor, language):
    for seed in SEEDS:
        before, after, dice = versions(refactor, seed, language)
        at = dice.choice(list(re.finditer(r"\* (?=\d)", after))).end()
        found = explain_texts(before, f"{after[:at]}1{after[at:]}", language)
        assert kinds(found.refactorings) == [REFACTORINGS[refactor][0]], seed
        assert kinds(found.behavior_changes) == ["Modify Statement"], seed


@pytest.mark.parametrize("language", Language)
def test_layout_and_comments_give_no_finding(language):
    mark = "#" if language is Language.PYTHON else "//"
    for seed in SEEDS:
        dice = random.Random(seed)
        before = text(program(dice), language)
        after = re.sub(r"(?<== )([^;\n]+)", r"(\n\1 )", before).replace("    ", "\t")
        ends = ["", "\n", f"  {mark} x = 1", f"\n{mark} note"]
        after = "\r\n".join(row + dice.choice(ends) for row in after.split("\n"))
        assert explain_texts(before, after, language) == Explanation(), seed
