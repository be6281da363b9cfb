"""Rebuilds the adapters and the figures on tuning, from an empty folder.

python -m benchmarks finetuning EXERCISM ASIDE ITP1 REFACTORY OUT [STAGE...]

EXERCISM has the exercises that may be read, with their histories, and ASIDE has the others. All
stages run by default, and each goes on from what OUT holds. A stage is `mine`, `train`, `run`,
`loss`, `round` or `report`. `mine:itp1` or `train:360m` is one part of it, for a second core.
"""

import os
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.support.arguments import parser_for
from benchmarks.support.finetuning_report import report
from benchmarks.support.further_training import one_round
from benchmarks.support.saved_rows import append, read
from benchmarks.support.tuning_data import MINING, TuningData
from unknot.cli.display import progress_line
from unknot.core.engine_settings import EngineSettings
from unknot.core.settings import load_settings
from unknot.finetune.options import TuningOptions
from unknot.finetune.pairs import Origin, Pair, Split, write_pairs
from unknot.finetune.run import finetune
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import load_classmates
from unknot.refactor.pipeline import refactor

TINY, SMALL = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M"))
DEFAULT = EngineSettings().model
RECIPE = {"epochs": 1, "max_tokens": 640}


@dataclass(frozen=True)
class AdapterPlan:
    model: str
    recipe: dict = field(default_factory=dict)
    without: tuple[Origin, ...] = ()
    has_steps: bool = True

    def pairs(self, every: list[Pair]) -> list[Pair]:
        kept = [p for p in every if p.split is Split.TEST or p.source not in self.without]
        return kept if self.has_steps else [p.model_copy(update={"between": ()}) for p in kept]


@dataclass(frozen=True)
class Arm:
    programs: str
    model: str
    adapter: str | None = None
    settings: dict = field(default_factory=dict)
    """Of `[refactor]`. An arm with the default ones is timed, so it has no cache."""


BRIEF = {"steps": 40}
ABLATIONS = {
    "all": AdapterPlan(TINY, BRIEF),
    "no-backwards": AdapterPlan(TINY, BRIEF, (Origin.BACKWARDS,)),
    "no-rules": AdapterPlan(TINY, BRIEF, (Origin.RULES,)),
    "no-peers-or-history": AdapterPlan(TINY, BRIEF, (Origin.PEERS, Origin.HISTORY)),
    "no-steps": AdapterPlan(TINY, BRIEF, has_steps=False),
}
ADAPTERS = {
    "360m": AdapterPlan(SMALL),
    "360m-mined": AdapterPlan(SMALL, without=(Origin.BACKWARDS,)),
    "1.7b": AdapterPlan(DEFAULT, {"steps": 50}),
    **ABLATIONS,
}
ALONE = {"sources": "model", "n": 4, "rounds": 1, "time_budget": 10**6}
ARMS = {
    "360m-base": Arm("unseen", SMALL, None, ALONE),
    "360m-alone": Arm("unseen", SMALL, "360m", ALONE),
    "360m-mined": Arm("unseen", SMALL, "360m-mined", ALONE),
    "default": Arm("headline", DEFAULT),
    "360m": Arm("headline", SMALL, "360m"),
    "1.7b": Arm("aside", DEFAULT, "1.7b"),
    "everything": Arm("held-out", SMALL, "360m", {"sources": "rules,peers,model"}),
}


@dataclass(frozen=True)
class Stages:
    data: TuningData
    progress: Progress

    def mine(self, name: str) -> None:
        self.data.mine(name, self.progress)

    def train(self, name: str) -> None:
        plan, out = ADAPTERS[name], self.data.out
        if not (out / name).exists():
            write_pairs(file := out / f"{name}.pairs.jsonl", plan.pairs(self.data.pairs()))
            given = {"changes": RECIPE | plan.recipe, "trial_size": 0}
            options = TuningOptions(file, out / name, course=self.data.joined(), **given)
            with self._runtime(plan.model) as runtime:
                finetune(options, runtime, self.progress)

    def run(self, name: str) -> None:
        arm, results = ARMS[name], self.data.out / f"{name}.rows.jsonl"
        done = {row["file"] for row in read(results)}
        programs = [each for each in self.data.programs(arm.programs) if str(each[0]) not in done]
        adapter = arm.adapter and str(self.data.out / arm.adapter)
        changes = {"refactor": arm.settings} if arm.settings else {"cache_size": 0}
        with self._runtime(arm.model, adapter, **changes) as runtime:
            for number, (file, source, assignment) in enumerate(programs):
                self.progress(f"{name}, {number} of {len(programs)}")
                runtime.engine.start()
                others = load_classmates(assignment.folder).without([file.parent.name])
                started = time.perf_counter()
                answer = asdict(refactor(source, assignment, runtime, classmates=others))
                row = {"file": str(file), "seconds": time.perf_counter() - started}
                append(results, row | answer)

    def round(self, name: str) -> None:
        with self._runtime(ADAPTERS[name].model, refactor=ALONE) as runtime:
            print(
                "Self-training:", one_round(self.data, self.data.out / name, runtime, self.progress)
            )

    def loss(self, name: str) -> None:
        from benchmarks.support.held_out_loss import losses  # it imports torch

        data, plan = self.data, ADAPTERS[name]
        if not (results := data.out / f"{name}.losses.jsonl").exists():
            for row in losses(data.programs("choices"), plan.model, data.out / name, data.runtime):
                append(results, row)

    def report(self, _: str) -> None:
        report(self.data, list(ABLATIONS))

    def _runtime(self, model: str, adapter: str | None = None, **changes: object) -> Runtime:
        engine = {"model": model, "adapter": adapter}
        return Runtime(load_settings(engine=engine, cache_dir=self.data.out / "cache", **changes))


def main() -> None:
    parser, courses = parser_for(__doc__), ("exercism", "aside", "itp1", "refactory")
    parts = {
        "mine": MINING,
        "train": ADAPTERS,
        "run": ARMS,
        "loss": ABLATIONS,
        "round": ["360m"],
        "report": [""],
    }
    for name in (*courses, "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("stages", nargs="*", default=list(parts))
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    settings = load_settings(cache_dir=given.out / "cache")
    with Runtime(settings) as runtime, progress_line() as progress:
        data = TuningData({name: vars(given)[name] for name in courses}, given.out, runtime)
        for stage, _, only in (each.partition(":") for each in given.stages):
            for part in [only] if only else parts[stage]:
                started = sum(os.times()[:4])
                getattr(Stages(data, progress), stage)(part)
                minutes = (sum(os.times()[:4]) - started) / 60
                print(f"{stage} {part}: {minutes:.1f} CPU-minutes", flush=True)
