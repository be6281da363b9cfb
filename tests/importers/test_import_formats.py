import csv
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from unknot.core.errors import InputError
from unknot.core.tables import Column, read_table
from unknot.importers.formats import read_yaml

quick = settings(derandomize=True, max_examples=100, deadline=None)
texts = st.text(st.sampled_from("a0 ,\"'\n:-#.é"), max_size=12)
trees = st.recursive(
    texts,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("formats") / "file"


@quick
@given(st.lists(texts, max_size=4))
def test_code_comes_out_of_a_table_as_it_went_in(file, programs):
    with file.open("w", newline="", encoding="utf-8") as output:
        csv.writer(output).writerows([("ID", "Code"), *enumerate(programs)])
    rows = read_table(file, [Column("Code", verbatim=True)])
    assert [row.cells["Code"] for row in rows] == programs


@quick
@given(trees)
def test_yaml_is_read_as_it_was_written(file, tree):
    file.write_text(yaml.safe_dump({"key": tree}))
    assert read_yaml(file) == {"key": tree}


@quick
@given(st.text(st.sampled_from('a,"\n :-[]{}&*!<\0'), max_size=20))
def test_any_text_is_read_or_refused_cleanly(file, text):
    file.write_text("a: " + text)
    with suppress(InputError):
        assert "a" in read_yaml(file)
    file.write_text("a,b\n" + text)
    with suppress(InputError):
        assert all(len(row.cells) == 2 for row in read_table(file, [Column("a"), Column("b")]))
