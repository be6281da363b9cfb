"""Each rule against its folder in tests/data/rules: before, after and near misses."""

import contextlib
import copy
import inspect
import io
import re
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unknot.refactor.rules import RULES, catalog, rewrites

ROOT = Path(__file__).parents[3]
DATA = ROOT / "tests/data/rules"
NAMES = [rule.name for rule in RULES]
NUMBER = st.integers(-2, 5)
ARGUMENTS = st.fixed_dictionaries(
    {
        **dict.fromkeys("abcn", NUMBER),
        "s": st.text("abB? ", max_size=5),
        "xs": st.lists(NUMBER, max_size=5),
        "pairs": st.lists(st.tuples(NUMBER, st.integers(0, 2)), max_size=5),
    }
)


def example(name, part):
    return (DATA / name / f"{part}.py").read_text(encoding="utf-8")


@cache
def offered(code):
    return list(rewrites(code))


def by_rule(name, code):
    return [rewrite.code for rewrite in rewrites(code, rules=[RULES[NAMES.index(name)]])]


@cache
def functions(code):
    """These are the project's own examples, so they may run outside the jail."""
    namespace = {}
    exec(code, namespace)
    return {name: value for name, value in namespace.items() if inspect.isfunction(value)}


def outcome(function, arguments):
    wanted = inspect.signature(function).parameters
    stdin = io.StringIO("".join(f"{a} {b}\n" for a, b in arguments["pairs"]))
    with contextlib.redirect_stdout(io.StringIO()) as printed, mock.patch("sys.stdin", stdin):
        value = function(*(copy.deepcopy(arguments.get(name)) for name in wanted))
    return list(value) if inspect.isgenerator(value) else repr(value), printed.getvalue()


@pytest.mark.parametrize("name", NAMES)
def test_rule_turns_before_into_after(name):
    code = example(name, "before")
    assert by_rule(name, code)
    while found := by_rule(name, code):
        code = found[0]
    assert code == example(name, "after")


@pytest.mark.parametrize("name", NAMES)
def test_rule_leaves_near_misses_alone(name):
    assert by_rule(name, example(name, "near_misses")) == []


@pytest.mark.parametrize("name", NAMES)
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(arguments=ARGUMENTS)
def test_whatever_any_rule_offers_for_the_examples_behaves_the_same(name, arguments):
    for code in (example(name, "before"), example(name, "near_misses")):
        for function_name, function in functions(code).items():
            try:
                expected = outcome(function, arguments)
            except (IndexError, ValueError, ZeroDivisionError, UnboundLocalError):
                continue
            for rewrite in offered(code):
                rewritten = functions(rewrite.code)[function_name]
                assert outcome(rewritten, arguments) == expected, rewrite.code


def test_every_rule_file_is_listed_once():
    files = Path(catalog.__file__).parent.glob("[a-z]*.py")
    assert sorted(file.stem.replace("_", "-") for file in files) == sorted(NAMES)


@pytest.mark.parametrize("rule", RULES, ids=NAMES)
def test_lesson_is_two_sentences(rule):
    prose = re.sub(r"`[^`]*`", "Code", rule.lesson)
    assert len(re.findall(r"\.(?: |$)", prose)) == 2


def test_docs_list_the_rules_in_order_with_their_lessons():
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    page = page.partition("## Adding a rule")[0]
    rows = re.findall(r"^\| `([a-z-]+)` \| (.+) \|$", page, re.MULTILINE)
    assert rows == [(rule.name, rule.lesson) for rule in RULES]
