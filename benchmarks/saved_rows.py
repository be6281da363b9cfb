"""The JSON lines from which a stopped benchmark goes on."""

import json
from pathlib import Path


def read(file: Path) -> list[dict]:
    return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []


def append(file: Path, row: dict) -> None:
    with file.open("a") as out:
        print(json.dumps(row), file=out)
