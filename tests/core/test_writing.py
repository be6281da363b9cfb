import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from unknot.core.errors import InputError
from unknot.core.json_lines import read_json_lines, write_json_lines
from unknot.core.writing import (
    check_replaceable,
    locked,
    private_folder,
    replacing,
    write_file,
    write_files,
)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    write_file(tmp_path / "a", "old")
    with pytest.raises(InputError, match="No space"), replacing(tmp_path / "a") as draft:
        draft.write_text("new")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_several_files_are_written_together_or_not_at_all(tmp_path):
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="it is a folder"):
        write_files({tmp_path / "a": "1", tmp_path / "b": "2"})
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_a_link_and_permissions_stay(tmp_path):
    (tmp_path / "a").touch(0o700)
    (tmp_path / "link").symlink_to("a")
    write_file(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "a").read_text() == "new"
    assert mode(tmp_path / "a") == 0o700


def test_what_is_private_is_so_also_if_it_was_there(tmp_path):
    (tmp_path / "out").mkdir(0o755)
    (tmp_path / "out/a").touch(0o644)
    write_file(private_folder(tmp_path / "out") / "a", "code", private=True)
    assert (mode(tmp_path / "out"), mode(tmp_path / "out/a")) == (0o700, 0o600)


def test_writers_take_turns(tmp_path):
    def add(number):
        with locked(tmp_path / "lock"):
            write_file(tmp_path / "n", (tmp_path / "n").read_text() + str(number))

    write_file(tmp_path / "n", "")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(8)))
    assert sorted((tmp_path / "n").read_text()) == list("01234567")
    second = locked(tmp_path / "lock", "busy")
    with locked(tmp_path / "lock"), pytest.raises(InputError, match="busy"), second:
        pass


def test_json_lines_keep_any_text_and_name_a_bad_line(tmp_path):
    values = [{"code": "a\u2028b\ud800\n"}, [1]]
    write_json_lines(tmp_path / "a", values)
    assert list(read_json_lines(tmp_path / "a")) == [(1, values[0]), (2, values[1])]
    (tmp_path / "a").write_text("1\n\n{\n")
    with pytest.raises(InputError, match="line 3"):
        list(read_json_lines(tmp_path / "a"))


def test_an_output_replaces_only_its_own_kind(tmp_path):
    def is_own(path):
        return json.loads(path.read_text())["kind"] == "ours"

    write_files({tmp_path / "empty": "", tmp_path / "own": '{"kind": "ours"}'})
    for name in ("absent", "empty", "own"):
        check_replaceable(tmp_path / name, is_own)
    for other in (b"print(1)", b"[]", b"{}", b"\xff", b'{"kind": "theirs"}'):
        write_file(tmp_path / "other", other)
        with pytest.raises(InputError, match="left as it is"):
            check_replaceable(tmp_path / "other", is_own)
