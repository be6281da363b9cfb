"""The JSON lines from which a stopped benchmark goes on."""

from pathlib import Path

from unknot.core.json_lines import json_line, read_json_lines


def read(file: Path) -> list[dict]:
    return [row for _, row in read_json_lines(file)] if file.exists() else []


def append(file: Path, row: dict) -> None:
    with file.open("a") as out:
        out.write(json_line(row))
