"""The tables of finetuning.py, from the rows that it has saved."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import mean, median

from benchmarks.refactoring import without_model
from benchmarks.support.cuts import cut_in_cc
from benchmarks.support.saved_rows import read
from benchmarks.support.tuning_data import TuningData
from unknot.core.errors import SourceError
from unknot.core.source import Source
from unknot.eval import stats
from unknot.finetune.card import read_adapter_card
from unknot.finetune.pairs import Split
from unknot.peers import load_classmates
from unknot.program.shapes import tree_key


def report(data: TuningData, ablations: list[str]) -> None:
    def rows(arm: str, course: str = "") -> list[dict]:
        found = read(data.out / f"{arm}.rows.jsonl")
        root = data.courses[course].resolve() if course else Path("/")
        return [row for row in found if Path(row["file"]).is_relative_to(root)]

    taught = [pair for pair in data.pairs() if pair.split is Split.TRAIN]
    print("Training pairs:", dict(Counter(pair.source.value for pair in taught)))
    _trainings(data.out)
    print("\nThe model alone, on assignments that it never saw")
    for course in ("", "aside", "itp1", "refactory"):
        for arm in ("360m-alone", "360m-mined"):
            _improved(f"{arm} {course}", rows("360m-base", course), rows(arm, course))
    _improved("What backward pairs add", rows("360m-mined"), rows("360m-alone"))
    print("\nVariants, against the first")
    for name in ablations:
        _loss(name, *(read(data.out / f"{each}.losses.jsonl") for each in (ablations[0], name)))
    for course in ("aside", "itp1", "refactory"):
        print(f"\n{course}")
        for arm in ("default", "360m", "1.7b", "everything"):
            _cut(arm, rows(arm, course))
        for arm in ("360m", "1.7b"):
            _further(arm, rows("default", course), rows(arm, course))
    known = {(pair.assignment, tree_key(pair.after)) for pair in taught}
    for arm in ("360m", "everything"):
        _recited(arm, rows(arm), {pair.assignment for pair in taught}, known)


def _trainings(out: Path) -> None:
    for folder in sorted(out.iterdir()):
        if folder.is_dir() and (card := read_adapter_card(folder)):
            done = card.training
            size = f"{done.examples} examples ({done.too_long} too long), {len(done.losses)} steps"
            print(f"{folder.name}: {size}, {done.seconds / 60:.0f} minutes")


def _improved(title: str, first: list[dict], second: list[dict]) -> None:
    if both := _paired(first, second):
        old, new = ([_fall(row) > 0 for row in side] for side in zip(*both, strict=True))
        gain = _shown(stats.mean([b - a for a, b in zip(old, new, strict=True)]))
        seconds = " and ".join(f"{mean(r['seconds'] for r in s):.1f}" for s in (first, second))
        print(f"{title}: {sum(old)} and {sum(new)} of {len(both)}, gain {gain}, {seconds} s")


def _loss(title: str, first: list[dict], second: list[dict]) -> None:
    if both := _paired(first, second):
        rise = [new["loss"] - old["loss"] for old, new in both]
        change = _shown(stats.ratio(rise, [old["loss"] for old, _ in both]))
        loss = sum(row["loss"] for row in second) / sum(row["tokens"] for row in second)
        print(f"{title}: loss {loss:.3f} on {len(both)} programs, {change}")


def _cut(arm: str, rows: list[dict]) -> None:
    if rows:
        near = mean([row["similarity"] for row in rows if row["steps"]] or [1])
        seconds = [row["seconds"] for row in rows]
        print(
            f"{arm}: {len(rows)} programs, CC cut {cut_in_cc(rows)}, before the model's first step "
            f"{cut_in_cc([*map(without_model, rows)])}, similarity {near:.2f}, "
            f"median {median(seconds):.1f} s, longest {max(seconds):.0f} s"
        )


def _further(arm: str, default: list[dict], tuned: list[dict]) -> None:
    if both := _paired(default, tuned):
        more = [_fall(new) - _fall(old) for old, new in both]
        gain = stats.ratio(more, [old["before"]["cc"] for old, _ in both])
        print(f"{arm} cuts {_shown(gain)} more than the default, on {len(both)} programs")


def _recited(arm: str, rows: list[dict], taught: set[str], targets: set[tuple[str, str]]) -> None:
    """On the assignments that it learnt from: answers that are a classmate's but for names."""
    own = [row for row in rows if Path(row["file"]).parents[2].name in taught]
    written = [row for row in own if any(step["source"] == "model" for step in row["steps"])]
    recited = 0
    for row in written:
        file, trees = Path(row["file"]), set(targets)
        for peer in load_classmates(folder := file.parents[2]).without([file.parent.name]).peers:
            with suppress(SourceError):
                trees.add((folder.name, tree_key(peer.code)))
        recited += (folder.name, tree_key(Source(row["code"]).code)) in trees
    print(f"{arm}: of {len(own)} answers the model had a part in {len(written)}; {recited} recited")


def _paired(first: list[dict], second: list[dict]) -> list[tuple[dict, dict]]:
    others = {row["file"]: row for row in second}
    return [(row, others[row["file"]]) for row in first if row["file"] in others]


def _fall(row: dict) -> int:
    return row["before"]["cc"] - row["after"]["cc"]


def _shown(found: stats.Estimate | None) -> str:
    return f"{found.value:+.1%} ({found.low:+.1%} to {found.high:+.1%})" if found else "none"
