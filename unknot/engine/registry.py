"""A course's adapters, in `COURSE/.adapters/`, and which of them it serves."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from unknot.core.errors import InputError
from unknot.core.files import read_record
from unknot.core.writing import locked, write_file

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")


class _Choices(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    chosen: list[str | None]
    """In time order. None is the base model."""


@dataclass(frozen=True)
class AdapterRegistry:
    course: Path

    @property
    def home(self) -> Path:
        return self.course / ".adapters"

    def folder(self, name: str) -> Path:
        """Where the adapter is, or would be."""
        if not _NAME.fullmatch(name) or name == "none":
            raise InputError(f"{name!r} cannot name an adapter: use letters, digits, ., _ and -")
        return self.home / name

    def names(self) -> list[str]:
        found = (path.parent.name for path in self.home.glob("*/adapter_config.json"))
        return sorted(filter(_NAME.fullmatch, found))

    def chosen(self) -> Path | None:
        """Read on each call, so that a running server follows a new choice."""
        name = next(reversed(self._history()), None)
        return self.folder(name) if name else None

    def choose(self, name: str | None) -> None:
        if name is not None and name not in (names := self.names()):
            known = f"choose from {', '.join(names)}" if names else "it has none"
            raise InputError(f"{self.course} has no adapter {name!r}; {known}")
        with locked(self.home / ".lock"):
            if (history := self._history())[-1:] != [name]:
                self._save([*history, name])

    def roll_back(self) -> str | None:
        """Returns to the choice before this one, passing over adapters that have been deleted."""
        with locked(self.home / ".lock"):
            if not (history := self._history()):
                raise InputError(f"{self.course} has no choice of adapter to undo")
            there = {None, *self.names()}
            earlier = [name for name in history[:-1] if name in there]
            self._save(earlier)
        return next(reversed(earlier), None)

    @property
    def _file(self) -> Path:
        return self.home / ".chosen.json"

    def _history(self) -> list[str | None]:
        return read_record(_Choices, self._file).chosen if self._file.exists() else []

    def _save(self, history: list[str | None]) -> None:
        write_file(self._file, json.dumps({"version": 1, "chosen": history}) + "\n")
