"""A course's adapters as an instructor sees them, and whose work went into each."""

from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError
from unknot.engine import models
from unknot.engine.adapters import CONFIG, read_adapter
from unknot.engine.shelf import Shelf
from unknot.finetune.card import NO_TRIAL, read_adapter_card
from unknot.finetune.pairs import remove_author
from unknot.finetune.workspace import discard_runs
from unknot.peers.consent import among, opted_out


@dataclass(frozen=True)
class Listed:
    name: str
    chosen: bool
    base: str
    created: str = ""
    pairs: int | None = None
    tasks: tuple[str, ...] = ()
    better: bool | None = None
    verdict: str = NO_TRIAL
    opted_out: int = 0
    """How many of the authors that it learnt from have since opted out."""


@dataclass(frozen=True)
class Forgotten:
    pairs: int
    adapters: tuple[str, ...]
    """Their weights still hold what they learnt from the author. Train new ones."""


def listing(course: Path) -> list[Listed]:
    """The oldest first."""
    shelf = _shelf(course)
    found = (_listed(shelf, name) for name in shelf.names())
    return sorted(found, key=lambda each: each.created)


def choose(course: Path, name: str | None, model: str | None = None) -> None:
    """With `model`, an adapter that was made for another base is refused."""
    shelf = _shelf(course)
    if name in shelf.names() and (adapter := read_adapter(str(shelf.folder(str(name))))) and model:
        adapter.check_base(model, models.find(model))
    shelf.choose(name)


def trained_on(course: Path, author: str) -> list[str]:
    shelf = _shelf(course)
    cards = {name: read_adapter_card(shelf.folder(name)) for name in shelf.names()}
    return [name for name, card in cards.items() if card and among(card.authors, [author])]


def forget(course: Path, author: str) -> Forgotten:
    """Takes the author's code out of the course's pairs files, and out of unfinished runs."""
    home = _shelf(course).home
    discard_runs(home, author)
    pairs = sum(remove_author(file, author) for file in home.glob("*.jsonl"))
    return Forgotten(pairs, tuple(trained_on(course, author)))


def _shelf(course: Path) -> Shelf:
    if not course.is_dir():
        raise InputError(f"there is no course at {course}")
    return Shelf(course)


def _listed(shelf: Shelf, name: str) -> Listed:
    folder = shelf.folder(name)
    chosen = folder == shelf.chosen()
    if (card := read_adapter_card(folder)) is None:
        base = models.read_json(folder / CONFIG).get("base_model_name_or_path")
        return Listed(name, chosen, str(base or ""))
    return Listed(
        *(name, chosen, card.base, card.created.isoformat(), card.pairs, card.tasks),
        better=card.trial.better if card.trial else None,
        verdict=card.verdict,
        opted_out=len(among(card.authors, opted_out(shelf.course))),
    )
