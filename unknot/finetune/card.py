"""What an adapter's folder says about it: `unknot.json`, a README and a plot of the loss."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Literal

from unknot.core.writing import write_file
from unknot.engine.tuning import CARD
from unknot.finetune import storing
from unknot.finetune.job import TrainingRecord
from unknot.finetune.pairs import Task
from unknot.finetune.recipes import Recipe
from unknot.finetune.scores import TrialResult, part_name
from unknot.finetune.self_training import RoundRecord
from unknot.finetune.storing import Record
from unknot.peers.consent import among

PLOT = "loss.png"
NO_TRIAL = "There was no trial, so it is not known whether the adapter is better than its base."


class AdapterCard(Record):
    version: Literal[1] = 1
    base: str
    created: datetime
    tasks: tuple[Task, ...]
    data_hash: str
    pairs: int
    assignments: tuple[str, ...]
    authors: tuple[str, ...]
    """Everyone whose code it learnt from."""
    forgotten: int = 0
    """How many more it learnt from, whose names have since been deleted."""
    recipe: Recipe
    training: TrainingRecord
    rounds: tuple[RoundRecord, ...] = ()
    trial: TrialResult | None = None
    serves: tuple[str, ...] | None = None
    """As in `Tuning`."""

    @property
    def verdict(self) -> str:
        if self.serves is None:
            return self.trial.verdict if self.trial else NO_TRIAL
        if not self.trial:
            return "Its trial has not finished, so a course that chooses it gets the base model."
        if not self.serves:
            return f"{self.trial.verdict} A course that chooses it still gets the base model."
        uses = " and for ".join(map(part_name, self.serves))
        return f"{self.trial.verdict} A course that chooses it uses it for {uses}."


def read_adapter_card(folder: Path) -> AdapterCard | None:
    """None for an adapter that was made elsewhere."""
    return storing.load(AdapterCard, folder / CARD) if (folder / CARD).exists() else None


def write_adapter_card(folder: Path, card: AdapterCard) -> None:
    storing.save(card, folder / CARD)
    write_file(folder / "README.md", _readme(card))
    _plot(card.training.losses, folder / PLOT)


def remove_from_card(folder: Path, *authors: str) -> bool:
    """Whether the adapter's card named one of the authors."""
    if not ((card := read_adapter_card(folder)) and (gone := among(card.authors, authors))):
        return False
    left = tuple(each for each in card.authors if each not in gone)
    changes = {"authors": left, "forgotten": card.forgotten + len(gone)}
    storing.save(card.model_copy(update=changes), folder / CARD)
    return True


def _readme(card: AdapterCard) -> str:
    facts = {
        "Base model": card.base,
        "Tasks": ", ".join(card.tasks),
        "Made": f"{card.created:%Y-%m-%d %H:%M} UTC",
        "Data": f"{card.pairs} pairs from {len(card.assignments)} assignments",
        "Data hash": card.data_hash,
        "Steps": len(card.training.losses),
        "Recipe": ", ".join(f"{key} = {value}" for key, value in card.recipe if value is not None),
    }
    paragraphs = [
        "---\nlibrary_name: peft\n---\n# A LoRA adapter made by `unknot finetune`",
        "It learnt from students' programs and can repeat them. Share it only as you would those.",
        "\n".join(f"- {name}: {fact}" for name, fact in facts.items()),
        f"## Trial\n\n{card.verdict}",
        *(f"- {line}" for line in (card.trial.details() if card.trial else ())),
        *(f"- Self-training, round {n}: {each}" for n, each in enumerate(card.rounds, 1)),
        f"![The training loss]({PLOT})",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _plot(losses: Sequence[float], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    steps, window = range(1, len(losses) + 1), max(2, len(losses) // 10)
    smooth = [fmean(losses[max(0, step - window) : step]) for step in steps]
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(steps, losses, ".", color="#9db8d9", label="each step")
    axes.plot(steps, smooth, color="#1f4e8c", label=f"mean of the last {window}")
    axes.update_datalim([(1, 0)])  # so that the top margin is a share of the whole height
    axes.autoscale_view()
    axes.set(xlabel="Step", ylabel="Training loss for each answer token", ylim=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=120)
