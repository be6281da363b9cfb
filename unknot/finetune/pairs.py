"""Training pairs, the file that holds them, and the data card beside it."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator, model_validator

from unknot.core.cache import digest
from unknot.core.errors import InputError, LimitError
from unknot.core.files import validated
from unknot.core.json_lines import read_json_lines
from unknot.core.limits import KIB
from unknot.core.source import Source
from unknot.core.writing import check_replaceable, write_file
from unknot.eval.programs import without_paths_of
from unknot.finetune import storing
from unknot.finetune.storing import Record
from unknot.peers.consent import among


class Split(StrEnum):
    TRAIN = "train"
    TEST = "test"


class Task(StrEnum):
    REFACTOR = "refactor"
    REPAIR = "repair"


class Origin(StrEnum):
    """Where a target comes from. The first that had a part in it counts."""

    MODEL = "model"
    PEERS = "peers"
    HISTORY = "history"
    RULES = "rules"
    BACKWARDS = "backwards"
    """The target is an accepted program, and `before` is invented."""
    ITSELF = "itself"
    NOT_SOUGHT = "not_sought"
    """The program is held out for a trial, and no target was looked for."""
    GIVEN = "given"
    """The row does not say."""


class Pair(Record):
    version: Literal[1] = 1
    assignment: str
    before: str
    after: str
    split: Split = Split.TRAIN
    task: Task = Task.REFACTOR
    source: Origin = Origin.GIVEN
    authors: tuple[str, ...] = ()
    """Who wrote `before`, and then each classmate whose code is in `after`."""
    between: tuple[str, ...] = ()
    """The versions on the way to `after`, each simpler than the last."""

    @property
    def author(self) -> str:
        """Empty if the row names none."""
        return "".join(self.authors[:1])

    @model_validator(mode="before")
    @classmethod
    def _has_no_misspelt_key(cls, row: object) -> object:
        """Ignored, `Split` would put a test row in training, and `author` defeat an opt-out."""
        keys = set(row) if isinstance(row, dict) else set()
        absent = cls.model_fields.keys() - keys
        for key in sorted(keys - cls.model_fields.keys()):
            if meant := get_close_matches(key.strip().lower(), absent, 1, 0.8):
                raise ValueError(f"the key {key!r} should be {meant[0]!r}")
        return row

    @field_validator("before", "after")
    @classmethod
    def _plain(cls, code: str) -> str:
        try:
            return Source(code).code
        except InputError as error:
            raise ValueError(str(error)) from error

    @field_validator("between")
    @classmethod
    def _all_plain(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(cls._plain, codes))


class DataCard(Record):
    version: Literal[1] = 1
    course: Path
    settings: dict[str, object]
    programs: int
    pairs: dict[str, int] = Field(default_factory=dict)
    """By split."""
    sources: dict[str, int] = Field(default_factory=dict)
    assignments: dict[str, int] = Field(default_factory=dict)
    """These two count the training pairs only."""
    left_out: dict[str, int]
    """Programs that gave no pair, by reason."""
    rejected: dict[str, int]
    """Targets that the gate refused, by reason."""
    skipped: dict[str, str] = Field(default_factory=dict)
    """Files and assignments that cannot be read, and why."""

    def counting(self, pairs: Sequence[Pair]) -> "DataCard":
        train = [pair for pair in pairs if pair.split is Split.TRAIN]
        counts = {
            "pairs": Counter(pair.split.value for pair in pairs),
            "sources": Counter(pair.source.value for pair in train),
            "assignments": Counter(pair.assignment for pair in train),
        }
        return self.model_copy(update={key: dict(value) for key, value in counts.items()})


def card_path(pairs_file: Path) -> Path:
    return pairs_file.with_name(f"{pairs_file.stem}.card.json")


def read_card(pairs_file: Path) -> DataCard | None:
    path = card_path(pairs_file)
    return storing.load(DataCard, path) if path.exists() else None


def read_pairs(path: Path) -> list[Pair]:
    if path.is_file() and path.stat().st_size > (limit := storing.MAX_FILE_BYTES):
        raise LimitError(f"{path} is larger than the limit of {limit // KIB} KiB")
    return [validated(Pair, row, f"{path}, line {n}") for n, row in read_json_lines(path)]


def write_pairs(path: Path, pairs: Sequence[Pair], card: DataCard | None = None) -> None:
    if card:
        storing.save(card.counting(pairs), card_path(path))
    write_file(path, "".join(pair.model_dump_json() + "\n" for pair in pairs), private=True)


def check_pairs_output(path: Path) -> None:
    """Before the long work whose result it is to hold. Only mined pairs may be replaced."""
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if path.is_dir() or not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"cannot write a file at {path}")
    check_replaceable(path, lambda _: all(p.source is not Origin.GIVEN for p in read_pairs(path)))
    check_replaceable(card_path(path), lambda _: bool(read_card(path)))


def without_authors(pairs: Iterable[Pair], authors: Iterable[str]) -> list[Pair]:
    """Also drops the pairs to which one of them only lent code."""
    pairs = list(pairs)
    gone = among({author for pair in pairs for author in pair.authors}, authors)
    return [pair for pair in pairs if gone.isdisjoint(pair.authors)]


def remove_author(path: Path, *authors: str) -> int:
    """How many pairs that took out of the file."""
    pairs, card = read_pairs(path), read_card(path)
    kept = without_authors(pairs, authors)
    skipped = without_paths_of(card.skipped, authors) if card else {}
    if len(kept) < len(pairs) or (card and skipped != card.skipped):
        write_pairs(path, kept, card and card.model_copy(update={"skipped": skipped}))
    return len(pairs) - len(kept)


def data_hash(pairs: Iterable[Pair]) -> str:
    return digest([(pair.task, pair.assignment, pair.before, pair.after) for pair in pairs])
