"""A course's adapters as an instructor sees them, and whose work went into each."""

from dataclasses import dataclass
from pathlib import Path

from unknot.engine import models
from unknot.engine.adapters import CONFIG, read_adapter
from unknot.engine.registry import AdapterRegistry
from unknot.finetune.card import NO_TRIAL, read_adapter_card, remove_from_card
from unknot.finetune.pairs import read_pairs, remove_author, without_authors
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
    """How many of the authors that it learnt from have since opted out, or been deleted."""


@dataclass(frozen=True)
class Forgotten:
    pairs: int
    adapters: tuple[str, ...]
    """Their weights still hold what they learnt from the author. Train new ones."""


def listing(course: Path) -> list[Listed]:
    """The oldest first."""
    registry = AdapterRegistry(course)
    found = (_listed(registry, name) for name in registry.names())
    return sorted(found, key=lambda each: each.created)


def choose(course: Path, name: str | None, model: str | None = None) -> None:
    """With `model`, an adapter that was made for another base is refused."""
    registry = AdapterRegistry(course)
    if (
        name in registry.names()
        and (adapter := read_adapter(str(registry.folder(str(name)))))
        and model
    ):
        adapter.check_base(model, models.find(model))
    registry.choose(name)


def trained_on(course: Path, *authors: str) -> list[str]:
    registry = AdapterRegistry(course)
    cards = {name: read_adapter_card(registry.folder(name)) for name in registry.names()}
    return [name for name, card in cards.items() if card and among(card.authors, authors)]


def would_forget(course: Path, *authors: str) -> Forgotten:
    pairs = [
        pair for file in AdapterRegistry(course).home.glob("*.jsonl") for pair in read_pairs(file)
    ]
    theirs = len(pairs) - len(without_authors(pairs, authors))
    return Forgotten(theirs, tuple(trained_on(course, *authors)))


def forget(course: Path, *authors: str) -> Forgotten:
    """Takes the authors' code out of the course's pairs files, and out of unfinished runs."""
    discard_runs(home := AdapterRegistry(course).home, authors)
    pairs = sum(remove_author(file, *authors) for file in home.glob("*.jsonl"))
    return Forgotten(pairs, tuple(trained_on(course, *authors)))


def remove_from_cards(course: Path, *authors: str) -> None:
    """Each adapter's card keeps only the number of its deleted authors."""
    registry = AdapterRegistry(course)
    for name in registry.names():
        remove_from_card(registry.folder(name), *authors)


def _listed(registry: AdapterRegistry, name: str) -> Listed:
    folder = registry.folder(name)
    chosen = folder == registry.chosen()
    if (card := read_adapter_card(folder)) is None:
        base = models.read_json(folder / CONFIG).get("base_model_name_or_path")
        return Listed(name, chosen, str(base or ""))
    return Listed(
        *(name, chosen, card.base, card.created.isoformat(), card.pairs, card.tasks),
        better=card.trial.better if card.trial else None,
        verdict=card.verdict,
        opted_out=len(among(card.authors, opted_out(registry.course))) + card.forgotten,
    )
