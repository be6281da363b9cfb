"""What serving needs to know from the card in an adapter's or a merged model's folder."""

import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from unknot.core.files import validated
from unknot.engine import models

CARD = "unknot.json"


class Tuning(BaseModel):
    """Empty for a model that `unknot finetune` did not make."""

    model_config = ConfigDict(frozen=True)

    tasks: tuple[str, ...] = ()
    assignments: tuple[str, ...] = ()
    """Those that it learnt from."""
    serves: tuple[str, ...] | None = None
    """The parts of its trial in which it was better. None if no trial limits its use."""

    def suits(self, task: str, assignment: str) -> bool:
        is_new = assignment not in self.assignments
        is_supported = self.serves is None or trial_part(task, is_new) in self.serves
        return is_supported and task in (self.tasks or [task])


def trial_part(task: str, is_new: bool) -> str:
    return f"{task}, unseen assignments" if is_new else task


def tuning_of(folder: Path) -> Tuning:
    card = os.path.expanduser(folder / CARD)  # noqa: PTH111 - these never raise
    if not os.path.isfile(card):  # noqa: PTH113
        return Tuning()
    return validated(Tuning, models.read_json(Path(card)), card)
