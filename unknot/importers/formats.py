"""The CSV, YAML and JSON files of an export. What is unclear is an error, never a guess."""

import base64
import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from unknot.core.errors import InputError
from unknot.core.files import invalid
from unknot.core.limits import KIB, MAX_TEST_BYTES
from unknot.importers.names import fold

Model = TypeVar("Model", bound=BaseModel)

_DOCUMENT_MARK = re.compile(r"(\.\.\.|---)\s*(#.*)?|%YAML .*")
_NULLS = ("~", "null", "Null", "NULL")
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", re.I)


@contextmanager
def _text(path: Path, newline: str | None = None) -> Iterator[IO[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8; save it as UTF-8") from error


def read_rows(path: Path, *required: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its cells by folded column name. Only `Code` keeps its spaces."""
    csv.field_size_limit(MAX_TEST_BYTES)
    with _text(path, newline="") as file:
        spaced = ", " in file.readline(KIB)  # otherwise a space may be a program's indentation
        file.seek(0)
        reader = csv.reader(file, strict=True, skipinitialspace=spaced)
        rows = (row for row in reader if any(cell.strip() for cell in row))
        try:
            first = next(rows, [])
            header = _header(path, first, required)
            for row in rows:
                where = f"{path}, line {reader.line_num}"
                if row != first:  # tables joined end to end
                    yield where, _cells(where, header, row)
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: not valid CSV: {error}") from error


def _header(path: Path, row: list[str], required: Iterable[str]) -> list[str]:
    header = [fold(cell) for cell in row]
    if missing := [name for name in required if fold(name) not in header]:
        raise InputError(
            f"{path} has no column {', '.join(missing)}: its first row must name the columns, "
            f"with commas between them, but it is {','.join(row)[:80]!r}"
        )
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path} has two columns named {twice[0]}")
    return header


def _cells(where: str, header: list[str], row: list[str]) -> dict[str, str]:
    if any(row[len(header) :]) or any(header[len(row) :]):
        raise InputError(f"{where}: {len(row)} cells, where the first row has {len(header)}")
    pairs = zip(header, row, strict=False)
    return {name: cell if name == "code" else cell.strip() for name, cell in pairs}


def whole_number(text: str, where: str) -> int:
    if not (digits := re.fullmatch(r"(-?[0-9]{1,18})(\.0)?", text)):
        raise InputError(f"{where} is {text!r}; write it as a whole number, in digits only")
    return int(digits[1])


def timestamp(text: str, where: str) -> float:
    """Seconds since 1970 for an ISO 8601 time. One without a zone counts as UTC."""
    compact = re.sub(r" (?=Z$|[+-]\d\d(:?\d\d)?$)", "", text.upper().replace(" UTC", "Z"))
    try:
        if not _ISO_TIME.match(compact):
            raise ValueError
        time = datetime.fromisoformat(compact)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError) as error:
        raise InputError(f"{where} is {text!r}; write it as in 2024-01-31T14:05:00") from error


def validated(model: type[Model], data: object, where: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise invalid(where, error) from error


def parse_json(data: bytes, where: object) -> Any:
    try:
        return json.loads(data, object_pairs_hook=_mapping)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}") from error


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return _mapping(yaml_items(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


def yaml_items(path: Path) -> Iterator[tuple[str, Any]]:
    """A mapping's items, one at a time. Scalars stay text, so an id keeps its leading zeros."""
    with _text(path) as file:
        events = yaml.parse(_OneDocument(file), _PARSER)  # type: ignore[arg-type]
        try:
            for event in events:
                if isinstance(event, yaml.MappingStartEvent):
                    yield from _Builder(events).items()
                elif isinstance(event, yaml.NodeEvent):
                    raise ValueError("it must be a mapping of keys to values")
        except UnicodeDecodeError:
            raise
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            cause = " ".join(str(error).replace('in "<file>", ', "at ").split())
            raise InputError(f"{path} is not valid YAML: {cause}") from error


def _mapping(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if mapping.setdefault(key, value) is not value:
            raise ValueError(f"the key {key!r} is given twice")
    return mapping


class _OneDocument:
    """A file with its document marks blanked: Gradescope writes stray ones between entries."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file

    def read(self, size: int) -> str:
        lines = self._file.readlines(size)
        return "".join("#\n" if _DOCUMENT_MARK.fullmatch(line.rstrip()) else line for line in lines)


class _Builder:
    """Values from parser events. `yaml.load` would hold a whole class's results in memory."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, Any] = {}

    def items(self) -> Iterator[tuple[str, Any]]:
        for key in self._values():
            if not isinstance(key, str):
                raise ValueError("a key is not text")
            # Ruby writes its symbols as `:name`.
            yield key.removeprefix(":").lower(), self._value(next(self._events))

    def _values(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._value(event)

    def _value(self, event: Any) -> Any:
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise ValueError(f"the alias *{event.anchor} has no anchor")
            return self._anchors[event.anchor]
        if isinstance(event, yaml.MappingStartEvent):
            own = {key: item for key, item in _mapping(self.items()).items() if item is not None}
            merged = own.pop("<<", {})
            if not isinstance(merged, dict):
                raise ValueError("<< must name one mapping")
            value = merged | own
        elif isinstance(event, yaml.SequenceStartEvent):
            value = list(self._values())
        else:
            value = _scalar(event)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value


def _scalar(event: Any) -> str | None:
    if (event.tag or "").endswith("binary"):  # how Ruby writes some names that are not ASCII
        return base64.b64decode(event.value).decode(errors="replace")
    return None if not event.style and event.value in ("", *_NULLS) else str(event.value)
