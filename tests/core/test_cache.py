"""No fault in the cache stops the work, and it keeps students' code to its owner."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import unknot
from unknot.core.cache import Cache
from unknot.core.shipped import EXAMPLES

LARGE = "x" * 100_000  # diskcache keeps this in a file of its own


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "cache.db", isolation_level=None)) as connection:
        connection.execute(statement)


def overwrite(folder, start):
    sql(folder, "PRAGMA wal_checkpoint(TRUNCATE)")
    with (folder / "cache.db").open("r+b") as file:
        file.seek(start)
        file.write(b"garbage!" * 10_000)


DAMAGE = {
    "header": lambda folder: overwrite(folder, 0),
    "pages": lambda folder: overwrite(folder, 4096),
    "table": lambda folder: sql(folder, "DROP TABLE Cache"),
    "rows": lambda folder: sql(folder, "UPDATE Cache SET value = '{', mode = 1"),
    "value": lambda folder: [file.write_bytes(b'"\xff') for file in folder.rglob("*.val")],
    "deleted": shutil.rmtree,
    "a file": lambda folder: (shutil.rmtree(folder), folder.write_text("")),
}


@pytest.mark.parametrize("in_use", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_rebuilt(tmp_path, damage, in_use):
    cache, other = Cache(tmp_path, 8), Cache(tmp_path, 8)
    cache.put("old", LARGE)
    if not in_use:
        cache.close(), other.close()
    DAMAGE[damage](tmp_path / "v1")
    if not in_use:
        cache = Cache(tmp_path, 8)
    assert cache.get("old") in (None, LARGE)
    cache.put("new", 1), cache.put("new", 1)  # the first may be what finds the damage
    assert (cache.get("new"), other.get("new"), Cache(tmp_path, 8).get("new")) == (1, 1, 1)


@pytest.mark.parametrize("folder", [".", "v1/cache.db"], ids=["damaged", "cannot be made"])
def test_a_command_answers_whatever_is_wrong_with_the_cache(tmp_path, monkeypatch, folder):
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1/cache.db").write_text("no database" * 100)
    monkeypatch.setenv("UNKNOT_CACHE_DIR", str(tmp_path / folder))
    task = EXAMPLES / "rainfall"
    done = unknot("judge", task / "submissions/student/01.py", "-a", task)
    assert done.returncode == 0, done.stderr
    assert ("without the cache" in done.stderr) == (folder != ".")


def test_a_folder_that_was_there_becomes_private(tmp_path):
    (tmp_path / "v1").mkdir(0o755)
    Cache(tmp_path, 8)
    assert (tmp_path / "v1").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("size", [8, 0])
@pytest.mark.parametrize("damage", [None, "header", "table"])
def test_clearing_leaves_no_entry_on_disk(tmp_path, damage, size):
    (writer := Cache(tmp_path, 8)).put("large", "MARKER" + LARGE)
    writer.put("small", "MARKER")
    if damage:
        DAMAGE[damage](tmp_path / "v1")
    Cache(tmp_path, size).clear()
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and b"MARKER" in f.read_bytes()]
    assert writer.get("small") is None
