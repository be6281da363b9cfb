"""A rewrite that is called safe keeps behaviour whatever the arguments are, even inside a `try`."""

import ast
import contextlib
import copy
import inspect
import io
import math
import random
from pathlib import Path

import pytest

from unknot.refactor.rules import RULES, rewrites

DATA = Path(__file__).parents[2] / "data/rules"
NUMBERS = [-2, 0, 1, 3, 2.5, 1.0, math.nan, True, None, "", "a", {1}, {2}]
COLLECTIONS = [
    [],
    [1, 0, 1],
    [2.0, 2, math.nan],
    (3, -1),
    "",
    "aB? ",
    "ΣΟΦΟΣ",
    {0: 1, 2: 0},
    {1, 2},
]
COLLECTIONS += [["ab", "", "a"], [[1], [1]], [(1, 2), (1, 0)], [(2, [])], None, range(3)]
OF_TYPE = {int: [-2, 0, 1, 4], str: ["", "a", " aB?", "½"], list: [[], [1, 0]]}
ROUNDS = 30


def functions(code):
    """These are the project's own examples, so they may run outside the jail."""
    namespace = {}
    exec(code, namespace)
    return {name: value for name, value in namespace.items() if inspect.isfunction(value)}


def arguments(function, chance):
    """Two parameters may be given one and the same value."""
    shared, found = chance.choice(COLLECTIONS), []
    for name, parameter in inspect.signature(function).parameters.items():
        usual = NUMBERS if len(name) == 1 and name != "s" else [shared] * 5 + COLLECTIONS
        found.append(chance.choice(OF_TYPE.get(parameter.annotation, usual)))
    return found


def outcome(function, given):
    given = copy.deepcopy(given)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        value = function(*given)
    return (
        repr(value),
        printed.getvalue(),
        repr(given),
        [value is each for each in given if isinstance(each, list)],
    )


def with_handlers(code):
    """Each function goes on after an error, and shows the variables that it has by then."""
    tree = ast.parse(code)
    for function in tree.body:
        if isinstance(function, ast.FunctionDef):
            lines = (line for line in function.body if isinstance(line, ast.Assign))
            kept = [ast.unparse(line.targets[0]) for line in lines][:1]
            attempt = ast.parse(f"try: pass\nexcept Exception: return 'failed', [{''.join(kept)}]")
            attempt.body[0].body = function.body
            function.body = attempt.body
    return ast.unparse(tree) + "\n"


def differences(code, name):
    chance, before = random.Random(name), functions(code)
    for rewrite in rewrites(code, rules=[rule for rule in RULES if rule.name == name]):
        after = functions(rewrite.code) if rewrite.safe else before
        for key, old in before.items():
            for _ in range(ROUNDS if after[key].__code__.co_code != old.__code__.co_code else 0):
                given = arguments(old, chance)
                try:
                    expected = outcome(old, given)
                except Exception:  # an accident, which proves nothing
                    continue
                if outcome(after[key], given) != expected:
                    yield given, rewrite.code


# These examples need not end for values of every type.
ENDLESS = ("loop-condition", "use-string-method")


@pytest.mark.parametrize("name", [rule.name for rule in RULES if rule.name not in ENDLESS])
def test_a_safe_rewrite_holds_for_values_of_any_type_and_for_handlers(name):
    code = (DATA / name / "before.py").read_text(encoding="utf-8")
    assert next(differences(code, name), None) is None
    assert next(differences(with_handlers(code), name), None) is None
