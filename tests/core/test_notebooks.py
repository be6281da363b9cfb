"""A notebook as a program, and the way back."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import notebook
from unknot.core.errors import InputError
from unknot.core.notebooks import cell_at
from unknot.core.source import Source, compiles

CELLS = ["x = 1", "x = 1\n", "", "%matplotlib inline\nimport os", "!ls", "%%bash\nls -l", "len?"]
CELLS += ["%time y = 2", "if 1:\n    !ls\n", "print(5\n% 2)", "oops(", "s = 'é\u2028'", "a\r\nb"]
CELLS += ["def f():\n    return 1\n\n\n", "grader.check('q1')", {"cell_type": "raw", "source": "("}]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(CELLS), max_size=6), st.sampled_from([None, 1, 2]))
def test_any_cells_make_a_program_and_only_the_changed_one_is_written(cells, indent):
    text = json.dumps(json.loads(notebook(*cells, "z = 1")), indent=indent, ensure_ascii=False)
    source = Source(text)
    assert compiles(source.code) and source.as_file(source.code) == text
    assert source.as_file(source.code.replace("z = 1", "z = 2")) == text.replace("z = 1", "z = 2")


def test_a_changed_cell_keeps_its_magics_and_is_found_by_its_place_among_all():
    source = Source(notebook({"cell_type": "markdown", "source": "Hi"}, "%time x = 1\n!ls\ny = 1"))
    written = json.loads(source.as_file(source.code.replace("y = 1", "y = 2")))
    assert "".join(written["cells"][1]["source"]) == "%time x = 1\n!ls\ny = 2"
    assert cell_at(source.code, 3) == 2


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path):
    clean = notebook("x = 1\ny = 2")
    (file := tmp_path / "A.IPYNB").write_bytes(clean.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Source.read(file).code == Source(clean).code


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"cells": [', "not valid JSON"),
        ('{"worksheets": []}', "version 4"),
        ('{"cells": [], "metadata": {"kernelspec": {"language": "R"}}}', "in R, not Python"),
    ],
)
def test_what_is_no_python_notebook_is_named(tmp_path, text, cause):
    (file := tmp_path / "a.ipynb").write_text(text)
    with pytest.raises(InputError, match=cause):
        Source.read(file)
