from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unknot
from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.source import Source, parse

LINES = st.lists(
    st.tuples(st.sampled_from(["a", "é", "\f", "b = 1"]), st.sampled_from(["\n", "\r\n"]))
)


@given(st.sampled_from(["", "\ufeff"]), LINES)
def test_untouched_text_comes_back_as_it_was_saved(bom, lines):
    source = Source(bom + "".join(text + end for text, end in lines))
    assert source.as_saved(source.code) == source.saved
    assert Source(source.as_saved(source.code + "new\n")).code == source.code + "new\n"


@given(st.text())
def test_parse_gives_a_tree_or_a_reason(text):
    try:
        assert parse(text).body is not None
    except SourceError as error:
        assert str(error)


def test_a_file_is_written_back_in_its_own_encoding(tmp_path):
    (path := tmp_path / "a.py").write_bytes(b"# coding: latin-1\r\nx = '\xe9'\r\ny = 1\r\n")
    source = Source.read(path)
    source.replace(path, source.as_saved(source.code.replace("1\n", "2\n").replace("n-2", "n-1")))
    assert path.read_bytes() == b"# coding: latin-1\r\nx = '\xe9'\r\ny = 2\r\n"
    with pytest.raises(InputError, match="changed meanwhile"):
        source.replace(path, "")


@pytest.mark.parametrize("data", [b"x = '\xe9'", "x = 1".encode("utf-16"), b"# coding: nope\n"])
def test_an_unreadable_encoding_is_named(tmp_path, data):
    (path := tmp_path / "a.py").write_bytes(data)
    with pytest.raises(SourceError, match="save it as UTF-8"):
        Source.read(path)


def test_size_is_limited():
    with pytest.raises(LimitError, match="64 KiB"):
        Source("é" * 40_000)


def test_the_host_parses_in_one_place_since_the_parser_is_not_thread_safe():
    root = Path(unknot.__file__).parent
    users = {str(f.relative_to(root)) for f in root.rglob("*.py") if "ast.parse(" in f.read_text()}
    assert {name for name in users if "inside" not in name} == {
        "core/source.py",
        "client/modules.py",  # it ships alone, and has one thread
    }
