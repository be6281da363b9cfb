"""Notebooks, arrays and work in progress."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import notebook, rows, unknot, write_files
from unknot.api import Unknot, load_assignment

CASES = Path(__file__).parents[1] / "data/cases"
TOTAL = "def total(xs):\n    t = 0\n    for x in xs:\n        t += x\n    return t"


@pytest.fixture
def rules():
    with Unknot(refactor={"sources": "rules"}, sandbox={"python": sys.executable}) as opened:
        yield opened


@pytest.mark.parametrize(
    ("case", "file", "simpler"),
    [
        ("grid-crash", "prog.py", "return any("),
        ("numpy-args", "rows.py", "[row * 2 for row in a]"),
        ("notebook", "lab.ipynb", "sum(xs)"),
    ],
)
def test_a_case_gets_its_suggestion(rules, case, file, simpler):
    answer = rules.refactor((CASES / case / file).read_text(), load_assignment(CASES / case))
    assert simpler in answer.code and answer.inputs_tried > 20


def test_functions_that_pass_are_simplified_beside_unfinished_ones(rules):
    folder = CASES / "unfinished-blocks"
    answer = rules.refactor((folder / "hw.py").read_text(), load_assignment(folder))
    assert (answer.status, answer.passing) == ("input_fails", ("is_even",))
    assert answer.failing == ("optional_extra",)
    assert "return n % 2 == 0" in answer.code and "YOUR CODE HERE" in answer.code


def test_write_changes_one_cell_of_a_notebook_with_magics_and_scratch_cells(tmp_path):
    task = shutil.copytree(CASES / "notebook/tests", tmp_path / "task")
    text = notebook("%matplotlib inline", "1 / 0", TOTAL, "total(", kernelspec={"name": "mine"})
    (file := tmp_path / "lab.ipynb").write_text(text)
    (answer,) = rows(
        unknot("refactor", file, "-a", task, "--sources", "rules", "--write", "--json")
    )
    expected = json.loads(text)
    expected["cells"][2]["source"] = ["def total(xs):\n", "    return sum(xs)"]
    assert json.loads(file.read_text()) == expected and answer["steps"][0]["cell"] == 3


TABLE = """\
import pandas as pd
from lab import cost

def test_cost():
    table = pd.DataFrame({"price": [1.5, 2.0, 4.0], "count": [2, 3, 1]})
    assert cost(table).tolist() == [3.0, 6.0, 4.0]
"""


def test_tables_are_varied_and_compared_with_their_types_and_gaps(rules, tmp_path):
    task = load_assignment(write_files(tmp_path, {"test_lab.py": TABLE}))
    code = "def cost(table):\n    return (table['price'] * table['count']){}\n"
    for end, shown in {".fillna(0)": "nan", ".astype('float32')": "float32"}.items():
        found = rules.verify(code.format(""), code.format(end), task).counterexample
        assert shown in found.before + found.after
