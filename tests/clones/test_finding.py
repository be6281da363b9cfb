import random
from textwrap import indent

import pytest

from tests.clones.samples import BOTH, FIRST, SECOND, STEPS, function
from unknot.clones import CloneKind, CloneSettings, Fragment, Index, find_clones
from unknot.core.errors import SourceError

LONG = STEPS + "spread = max(scores) - min(scores)\nprint('mean', round(mean, 2), spread)\n"


def found(code, **settings):
    return find_clones({"a.py": code}, CloneSettings.model_validate(settings))


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("  # a pass", "", CloneKind.EXACT),
        ("count = 0", "count = (\n  0)", CloneKind.EXACT),
        ("total", "points", CloneKind.RENAMED),
        ("50", "'x'", CloneKind.RENAMED),
        ("mean =", "log.debug(count)\nmean =", CloneKind.EDITED),
        ("        count += 1\n", "", CloneKind.EDITED),
        ("> 50", ">= 50 + bonus", CloneKind.EDITED),
    ],
)
def test_each_kind_of_copy_is_found_whole(old, new, kind):
    copy = function("g", LONG.replace(old, new))
    [finding] = find_clones({"a.py": function("f", LONG), "b.py": copy})
    assert finding.kind is kind and finding.recommended
    assert finding.fragments == (Fragment("a.py", 2, 11), Fragment("b.py", 2, copy.count("\n")))


def test_copies_in_a_row_are_one_group():
    [finding] = found(STEPS * 4)
    assert [each.start for each in finding.fragments] == [1, 8, 15, 22]


def test_methods_under_a_condition_are_searched():
    [finding] = found("class A:\n if WINDOWS:\n" + indent(BOTH, "  "))
    assert [each.start for each in finding.fragments] == [4, 15]


def test_imports_tables_and_unlike_code_are_no_duplicates():
    imports = "".join(f"from m{n} import a, b, c\n" for n in range(20))
    imports += "if TYPE_CHECKING:\n" + imports.replace("from", "    from")
    table = "".join(f"K{n} = ({n}, 'x{n}', None)\n" for n in range(40))
    other = function("g", "while scores:\n    print(scores.pop())\nmean = input().split()\n")
    assert found(imports + table + FIRST + other + imports) == []


@pytest.mark.parametrize(
    ("settings", "recommended", "reason"),
    [
        ({}, True, "would save about 3 lines"),
        ({"max_differences": 0}, False, "`max_differences` is 0"),
        ({"coupling": {"use": "required"}}, False, "Coupling: 0 fields and methods used, not"),
        ({"size": {"use": "required", "percentile": 90}}, False, "not above 8 (percentile 90"),
        ({"keywords": {"use": "required", "words": ["while"]}}, False, "Keywords: 0 keywords"),
        ({"size": {"measures": {"function_lines": "required"}}}, True, "8 lines in its function"),
        ({k: {"use": "off"} for k in ("size", "keywords", "complexity")}, False, "Nothing is"),
    ],
)
def test_settings_decide_and_the_reason_is_given(settings, recommended, reason):
    [finding] = found(BOTH, **settings)
    assert finding.recommended is recommended
    assert reason in " ".join(finding.reasons)


def test_least_copies_and_the_keep_mark():
    assert found(BOTH, min_copies=3) == []
    assert not found(BOTH.replace("# a pass", "# unknot: keep", 1))[0].recommended


def test_an_updated_index_agrees_with_a_new_one():
    dice, index, files = random.Random(0), Index(CloneSettings()), {}
    for _ in range(40):
        name, code = dice.choice("abc"), dice.choice([FIRST, SECOND, BOTH, LONG, "", "def ("])
        try:
            index.update(name, code)
            files[name] = code
        except SourceError:
            files.pop(name, None)
        assert index.findings() == find_clones(files)
