"""Rebuilds the adapter and the figures on tuning and classmates.

python -m benchmarks finetuning REFACTORY ITP1 OUT [STAGE...]

All STAGES run by default, and each goes on from what OUT holds. `arms:itp1` runs a stage for one
course. base, untuned and examples need no adapter, so a second core can run them beside train.
One adapter learns from both courses, since neither gives many pairs here.
"""

import os
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from benchmarks.support.arguments import parser_for
from benchmarks.support.finetuning_report import report
from benchmarks.support.saved_rows import append, read
from unknot.change.functions import splice
from unknot.cli.display import progress_line
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, load_assignment
from unknot.engine.adapters import NO_ADAPTER
from unknot.eval.scoring import score
from unknot.finetune.mining import mine
from unknot.finetune.options import MiningOptions, TuningOptions
from unknot.finetune.pairs import Pair, Split, read_pairs, write_pairs
from unknot.finetune.run import finetune
from unknot.finetune.trial import TrialAttempt, held_out
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import extract_code, sample
from unknot.peers import load_classmates
from unknot.program.metrics import similarity
from unknot.refactor.pipeline import refactor
from unknot.refactor.prompts import request_for
from unknot.refactor.search import complexity
from unknot.refactor.units import units

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
MINING = {
    "refactory": MiningOptions(hold_out=("question_2",), most=80, test_share=0.25),
    "itp1": MiningOptions(hold_out=("ITP1_[258]_C", "ITP1_10_B"), most=8, test_share=0.35),
}
RECIPE = {"epochs": 1.5, "batch_size": 2, "max_tokens": 512}
STAGES = ("mine", "train", "trial", "base", "untuned", "examples", "arms", "ten", "report")
BRIEF = {"n": 3, "rounds": 1}  # for the model alone; the arms have the default settings
# Held-out programs of a course: for the arms and pass@10, for the trial, for --peers.
COUNTED, IN_TRIAL, WITH_EXAMPLES = {"refactory": 60, "itp1": 100}, {"refactory": 60, "itp1": 60}, 40
UNSEEN = 8  # more of a course in the trial, from assignments that gave no training pair
LOWER_FLOOR = 0.4
ARMS = {
    "adapter": "model",
    "rules": "rules",
    "rules + classmates": "rules peers",
    "rules + adapter": "rules model",
    "everything": "rules peers model",
}


_load, _read = cache(load_assignment), cache(read_pairs)


def _spliced(drawn, program, function):
    try:
        code = splice(program, function, extract_code(drawn.text)) if function else drawn.text
    except InputError:
        code = None
    return replace(drawn, text=code or "")


class Stages:
    only = ""

    def __init__(self, courses, out, runtime, progress):
        self.courses, self.out, self.runtime, self.progress = courses, out, runtime, progress

    def mine(self, **changes):
        for name, course in self.courses.items():
            if not (file := self.out / f"{name}.jsonl").exists() and self.only in ("", name):
                options = replace(MINING[name], test_targets=False, **changes)
                mined = mine(course, self.runtime, options, self.progress)
                write_pairs(file, mined.pairs, mined.card)

    def train(self, **changes):
        write_pairs(file := self.out / "pairs.jsonl", [p for c in MINING for p in self.pairs(c)])
        if not (adapter := self.out / "adapter").exists():
            order = TuningOptions(
                file, adapter, course=self.both(), changes=RECIPE | changes, trial_size=0
            )
            finetune(order, self.runtime, self.progress)

    def trial(self):
        tuned = self.tuned()
        for course, pair, assignment, save in self.to_do("trial.jsonl", self.in_trial()):
            arms = {"adapter": self.attempt(tuned, "model", assignment, pair, **BRIEF)}
            save({"seen": pair.assignment in self.taught(course), "arms": arms})

    def arms(self):
        tuned = self.tuned()
        for _, pair, assignment, save in self.to_do("arms.jsonl", self.counted()):
            arms = {
                name: self.attempt(tuned, used, assignment, pair) for name, used in ARMS.items()
            }
            lower = self.attempt(tuned, "rules peers", assignment, pair, min_similarity=LOWER_FLOOR)
            arms["rules + further classmates"] = lower
            save({"arms": arms})

    def base(self):
        """Bans change the prompt, so those go together: the ten examples stay in the cache."""
        runtime = self.runtime.with_adapter(NO_ADAPTER)
        programs = sorted(self.in_trial(), key=lambda each: not each[2].settings.forbid)
        for _, pair, assignment, save in self.to_do("base.jsonl", programs):
            save(
                {
                    "arms": {
                        "base": self.attempt(runtime, "model", assignment, pair, shots=10, **BRIEF)
                    }
                }
            )

    def untuned(self):
        """The base model as one more arm, with the default settings."""
        runtime = self.runtime.with_adapter(NO_ADAPTER)
        for _, pair, assignment, save in self.to_do("untuned.jsonl", self.counted()):
            save({"arms": {"base": self.attempt(runtime, "model", assignment, pair)}})

    def ten(self):
        tuned = self.tuned()
        for _, pair, assignment, save in self.to_do("ten.jsonl", self.counted()):
            save(self.passing(tuned, pair, assignment, 10))

    def examples(self):
        """The base model with `--peers`: the three nearest mined pairs are its examples."""
        runtime = self.runtime.with_adapter(NO_ADAPTER)
        peers = runtime.settings.peers.model_copy(update={"folder": self.both()})
        runtime.settings = runtime.settings.model_copy(update={"peers": peers})
        programs = [each for each in self.in_trial() if each[0] == "refactory"][:WITH_EXAMPLES]
        for _, pair, assignment, save in self.to_do("examples.jsonl", programs):
            save({"arms": {"examples": self.attempt(runtime, "model", assignment, pair, **BRIEF)}})

    def report(self):
        report(self.out)

    def attempt(self, runtime, sources, assignment, pair, **changes):
        settings = self.settings(sources, **changes)
        classmates = load_classmates(assignment.folder).without(pair.authors[:1])
        source = Source(pair.before)
        code = refactor(source, assignment, runtime, settings, classmates=classmates).code
        before, after = complexity(pair.before)[0], complexity(code)[0]
        near = similarity(pair.before, code) if code != pair.before else None
        return asdict(TrialAttempt(after < before, before, after, near)) | {"code": code}

    def passing(self, tuned, pair, assignment, n):
        """Where a program goes a function at a time, its most complex function's samples count."""
        unit, settings = units(pair.before)[0], self.settings("model", shots=0, n=n)
        drawn = sample(tuned, request_for(unit.code, settings, assignment), lambda _: None)
        whole = [_spliced(each, pair.before, unit.function) for each in drawn]
        scored = score(pair.before, whole, tuned.judge_for(assignment))
        return {"passing": len(scored.passing), "rewrites": scored.rewrites}

    def both(self):
        (both := self.out / "course").mkdir(exist_ok=True)
        for folder in (f for course in self.courses.values() for f in assignment_folders(course)):
            if not (both / folder.name).exists():
                (both / folder.name).symlink_to(folder.resolve())
        return both

    def to_do(self, name, programs):
        file = self.out / name
        done = {(row["assignment"], row["before"]) for row in read(file)}
        for place, (course, pair, assignment) in enumerate(programs):
            known = {"course": course, "assignment": pair.assignment, "before": pair.before}

            def save(row, known=known):
                append(file, known | row)

            if (pair.assignment, pair.before) not in done and self.only in ("", course):
                self.progress(f"{name}, {place} of {len(programs)}")
                yield course, pair, assignment, save

    def counted(self):
        return [each for course in self.courses for each in self.first(course, COUNTED[course])]

    def in_trial(self):
        found = []
        for course in self.courses:
            every, taught = self.first(course, 10**6), self.taught(course)
            found += [each for each in every if each[1].assignment in taught][: IN_TRIAL[course]]
            found += [each for each in every if each[1].assignment not in taught][:UNSEEN]
        return found

    def first(self, course, count):
        chosen = held_out(self.pairs(course), count)
        return [(course, pair, _load(self.courses[course] / pair.assignment)) for pair in chosen]

    def taught(self, course):
        return {pair.assignment for pair in self.pairs(course, Split.TRAIN)}

    def pairs(self, course, split=None) -> list[Pair]:
        return [p for p in _read(self.out / f"{course}.jsonl") if split in (None, p.split)]

    def tuned(self):
        return self.runtime.with_adapter(str(self.out / "adapter"))

    def settings(self, sources, **changes):
        asked = {"sources": frozenset(sources.split()), "time_budget": 10**6}
        return self.runtime.settings.refactor.model_copy(update=asked | changes)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("refactory", type=Path)
    parser.add_argument("itp1", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("stages", nargs="*", default=STAGES)
    given = parser.parse_args()
    refactory, itp1, out = given.refactory, given.itp1, given.out
    settings = load_settings(engine={"model": MODEL}, cache_dir=out / "cache")
    with Runtime(settings) as runtime, progress_line() as progress:
        stages = Stages({"refactory": refactory, "itp1": itp1}, out, runtime, progress)
        for stage in given.stages:
            started = sum(os.times()[:4])
            name, _, stages.only = stage.partition(":")
            getattr(stages, name)()
            print(f"{stage}: {(sum(os.times()[:4]) - started) / 60:.1f} CPU-minutes", flush=True)
