import csv
from pathlib import Path

import pytest

from unknot.core.errors import InputError
from unknot.core.files import decode, read_text
from unknot.core.tables import Column, read_table, table_text, whole_number, write_table

COLUMNS = (
    Column("user", ("login",), required=True, is_id=True),
    Column("role"),
    Column("full name"),
)
PLAIN = "user,role,full name\nkim,student,José Müller\nlou,,Zoë\n"
ROWS = [
    {"user": "kim", "role": "student", "full name": "José Müller"},
    {"user": "lou", "role": "", "full name": "Zoë"},
]


def cells(data: str | bytes, **options) -> list[dict[str, str]]:
    data = data.encode() if isinstance(data, str) else data
    return [dict(row.cells) for row in read_table(data, COLUMNS, "the roster", **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "a", "José", "Müller\r\n", "€5", "Ñuño;" * 30, "O’Brien"])
def test_short_texts_are_decoded(text, encoding):
    assert decode(text.encode(encoding), "x") == text


@pytest.mark.parametrize("text", ["李雷", "Иван", "😀", "│├──┤\x1b[0m", "a\0b", "é"])
def test_valid_utf8_is_always_read_as_that(text):
    assert decode(text.encode(), "x") == text


def test_what_powershell_saves_is_text(tmp_path: Path):
    (tmp_path / "1.out").write_bytes("é\r\n".encode("utf-16"))
    assert read_text(tmp_path / "1.out") == "é\n"


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(InputError, match="x is not UTF-8"):
        decode(b"\x81\x8d\xff", "x")


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", ", "),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("cp1252"),
        "sep=;\r\n" + PLAIN.replace(",", ";"),
        'Users, "autumn\n\n,,\n' + PLAIN + ",,\n\n",
        PLAIN.replace("user,role,full name", " LOGIN ,Roles,Full_Name"),
        PLAIN.replace("lou", "user,role,full name\nlou"),
    ],
)
def test_a_table_as_people_save_it(data):
    assert cells(data) == ROWS


def test_an_absent_column_is_not_an_empty_one():
    assert cells("user,grade\nkim,3\n") == [{"user": "kim"}]
    assert cells("user,role\nkim\n", short_rows=True) == [{"user": "kim", "role": ""}]
    assert cells("user,rule\nkim,3\n", unused=["Rule"]) == [{"user": "kim"}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("user,rloe\nkim,x\n", "no column role, but it has 'rloe'"),
        ("user,Course Role\nkim,x\n", "no column role, but it has 'Course Role'"),
        ("user,role,Roles\nkim,x,y\n", "two columns named role"),
        ("kim,student\n", "no column user"),
        ("", "no column user"),
        ("Title\nuser\n2.02412E+11\n", "line 3: user is 2.02412E.11, a long id that a spreadsheet"),
        ("user;role\n2,02412E+11;x\n", "rounded"),
        ("user,role\nkim\n", "line 2: 1 cells"),
        ("user\nPark, Kim\n", "line 2: 2 cells"),
        ('user\n"kim\nlou\n', "not valid CSV"),
        (b"PK\x03\x04\0\0", "save it as CSV"),
    ],
)
def test_what_is_unclear_is_named(data, message):
    with pytest.raises(InputError, match=message):
        cells(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_only_accent_may_come_late_in_a_large_file(tmp_path: Path, encoding):
    text = "user,notes\n" + f"kim,{'x' * 9999}\n" * 250 + "José,\n"
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert list(read_table(tmp_path / "t.csv", COLUMNS))[-1].cells == {"user": "José"}


@pytest.mark.parametrize("text", ["1200", "1,200", "1 200", "1200.00", "1.200E+03", "１２００"])
def test_a_whole_number_as_a_spreadsheet_shows_it(text):
    assert whole_number(text, "it") == 1200


@pytest.mark.parametrize("text", ["1.200", "1.2E+03", "1200.5", "", "NaN"])
def test_a_number_that_is_unclear_or_rounded_is_refused(text):
    with pytest.raises(InputError, match="whole number"):
        whole_number(text, "it")


def test_written_text_is_no_formula(tmp_path: Path):
    rows = [["=1+1", " @x", "é", -1, None]]
    assert table_text(rows) == "'=1+1,' @x,é,-1,\n"
    write_table(tmp_path / "t.csv", rows, private=True)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["'=1+1", "' @x", "é", "-1", ""]]


def test_a_carriage_return_in_a_cell_starts_no_row():
    assert table_text([["Ann\r=1+1", "b"], ["c", "d"]]) == '"Ann\r=1+1",b\nc,d\n'
