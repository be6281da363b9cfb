import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import SMALL_MODEL, rows, unknot, write_files
from unknot.core.errors import EngineError, InputError
from unknot.engine.counting import token_counter
from unknot.program.metrics import measure
from unknot.slim import Category, Language, slim

PYTHON = '''\
def mean_of(scores, floor):
    """The mean."""
    total = 0
    for score in scores:
        if score > floor:
            total += round(score, 2)
    return total / size
'''
CPP = """\
#include <vector>
int meanOf(const std::vector<int>& scores) {
    int total = 0;  // so far
    for (int score : scores) total += clamp(score, 100);
    return total / size;
}
"""


def words(code):
    return re.findall(r"\w+", code)


@pytest.mark.parametrize("ratio", [0, 0.1, 0.3, 0.5, 0.9, 1])
def test_the_ratio_is_the_share_that_goes(ratio):
    slimmed = slim(PYTHON, ratio)
    assert slimmed.tokens_before == measure(PYTHON).tokens == 34
    assert slimmed.tokens_after == 34 - round(34 * ratio)
    assert len(re.findall(r'""".*"""|\w+|\+=|\S', slimmed.code)) == slimmed.tokens_after


def test_nothing_changes_at_zero():
    assert slim(CPP + "\n\n", 0, Language.CPP).code == CPP + "\n\n"


def test_tokens_go_in_order_of_importance():
    left = [slim(PYTHON, gone / 34).code for gone in (13, 15, 19, 22, 29)]
    assert left[0].split("\n")[3:6] == [
        "    for score in scores",
        "        if score floor",
        "            total round score 2",
    ]
    assert not {"0", "return"} & set(words(left[1])) and "for" in left[1]
    assert not {"for", "in", "if", "2"} & set(words(left[2])) and "size" in left[2]
    assert words(left[3]).count("total") == 1 and "round" in left[3]
    assert left[4] == 'def mean_of scores floor\n    """The mean."""\n'


@pytest.mark.parametrize(
    ("category", "left"),
    [
        ("symbols", "int f int a if a return g a 1 return 0"),
        ("other", "int f int a if a g a 1"),
        ("control", "int f int a return g a 1 return 0"),
        ("invocations", "int f int a if a return return 0"),
        ("identifiers", "int int if return 1 return 0"),
        ("signatures", "if a return g a 1 return 0"),
    ],
)
def test_each_category_goes_alone(category, left):
    cpp = "int f(int a) { if (a) return g(a, 1); return 0; }"
    assert words(slim(cpp, None, Language.CPP, [Category(category)]).code) == left.split()


def test_a_ratio_takes_no_more_than_the_categories_hold():
    assert words(slim(PYTHON, 0.9, only=[Category.SYMBOLS]).code) == words(PYTHON)


@settings(max_examples=60)
@given(
    st.sampled_from([(PYTHON, Language.PYTHON), (CPP, Language.CPP)]),
    st.integers(0, 170),
    st.text(max_size=5),
    st.floats(0, 1),
)
def test_broken_code_only_ever_loses_characters(sample, cut, typed, ratio):
    code = sample[0][:cut] + typed + sample[0][cut + 3 :]
    slimmed = slim(code, ratio, sample[1])
    rest = iter(code)
    assert all(letter in rest for letter in "".join(slimmed.code.split()))
    assert abs(slimmed.tokens_after - slimmed.tokens_before * (1 - ratio)) <= 0.5 + 1e-9


def test_deep_nesting_is_no_trouble():
    assert (
        slim("x = " + "(" * 3000 + "1" + ")" * 3000, None, only=[Category.SYMBOLS]).code == "x 1\n"
    )


@pytest.mark.parametrize("ratio", [None, -0.1, 30, float("nan")])
def test_a_bad_ratio_is_refused(ratio):
    with pytest.raises(InputError, match="ratio"):
        slim(PYTHON, ratio)


def test_the_ratio_can_be_of_a_models_tokens(tmp_path):
    count = token_counter(SMALL_MODEL)
    slimmed = slim(PYTHON * 5, 0.3, count=count)
    assert (slimmed.tokens_before, slimmed.tokens_after) == (count(PYTHON * 5), count(slimmed.code))
    assert 0.68 < slimmed.tokens_after / slimmed.tokens_before < 0.705
    with pytest.raises(EngineError, match=r"tokenizer\.json"):
        token_counter(str(tmp_path))


def test_the_command_tells_the_language_by_the_suffix(tmp_path):
    file = write_files(tmp_path, {"A.CPP": "\ufeff" + CPP.replace("\n", "\r\n")}) / "A.CPP"
    [row] = rows(unknot("slim", file, "--ratio", 0.3, "--json"))
    assert row["code"] == slim(CPP, 0.3, Language.CPP).code
    assert row["tokens_after"] < row["tokens_before"]
