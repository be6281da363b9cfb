"""The YAML and JSON files of an export. What is unclear is an error, never a guess."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import yaml

from unknot.core.errors import InputError
from unknot.core.files import decode, open_text

_DOCUMENT_MARK = re.compile(r"(\.\.\.|---)\s*(#.*)?|%YAML .*")
_NULLS = ("~", "null", "Null", "NULL")
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def parse_json(data: bytes, where: object) -> Any:
    try:
        return json.loads(decode(data, where), object_pairs_hook=_mapping)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}") from error


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return _mapping(yaml_items(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


def yaml_items(path: Path) -> Iterator[tuple[str, Any]]:
    """A mapping's items, one at a time. Scalars stay text, so an id keeps its leading zeros."""
    with open_text(path, path) as file:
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
