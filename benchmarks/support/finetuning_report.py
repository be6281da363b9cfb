"""The tables of finetuning.py, from the rows that it has saved."""

from pathlib import Path

from benchmarks.support.saved_rows import read
from unknot.eval import stats
from unknot.finetune.trial import TrialAttempt, score


def report(out: Path) -> None:
    tried = _joined(out, "trial", "base", "examples")
    tried = [row for row in tried if {"base", "adapter"} <= row["arms"].keys()]
    seen, unseen = ([row for row in tried if row["seen"] is wanted] for wanted in (True, False))
    print("The model alone: programs with lower CC")
    _compare("assignments that it trained on", seen, "adapter")
    for course in ("refactory", "itp1"):
        _compare(f"  {course}", [row for row in seen if row["course"] == course], "adapter")
    _compare("assignments that it never saw", unseen, "adapter")
    both = [row for row in tried if "examples" in row["arms"]]
    _compare("the base with classmates' examples", both, "examples")
    for course in ("refactory", "itp1"):
        if own := [row for row in _joined(out, "untuned", "arms") if row["course"] == course]:
            _arms(course, own)
        ten = [row for row in read(out / "ten.jsonl") if row["course"] == course]
        for title, key in (("with copies", "passing"), ("without copies", "rewrites")):
            found = shown(stats.mean([row[key] > 0 for row in ten]))
            print(f"the adapter's pass@10 {title}, on {len(ten)} programs: {found}")


def _joined(out: Path, *stages: str) -> list[dict]:
    """A row for each program, with the arms of all these stages."""
    known: dict[tuple[str, str], dict] = {}
    for row in (row for stage in stages for row in read(out / f"{stage}.jsonl")):
        known.setdefault((row["assignment"], row["before"]), row)["arms"].update(row["arms"])
    return list(known.values())


def _compare(title: str, rows: list[dict], arm: str) -> None:
    if rows:
        found = score([(_attempt(row, "base"), _attempt(row, arm)) for row in rows])
        print(f"{title}: {str(found).replace('adapter', arm)}; p = {found.p:.2g}")
        print(f"    base: {found.base}; {arm}: {found.adapter}")


def _arms(course: str, rows: list[dict]) -> None:
    print(f"\n{course}: {len(rows)} programs")
    for arm in dict.fromkeys(arm for row in rows for arm in row["arms"]):
        tried = [_attempt(row, arm) for row in rows if arm in row["arms"]]
        falls = [each.cc_before - each.cc_after for each in tried]
        fall = stats.ratio(falls, [each.cc_before for each in tried])
        near = stats.mean([each.similarity for each in tried if each.similarity is not None])
        helped = f"{sum(each.helped for each in tried)} of {len(tried)}"
        print(f"{arm:26} lower {helped:8}  CC falls {shown(fall)}  similarity {shown(near)}")


def _attempt(row: dict, arm: str) -> TrialAttempt:
    return TrialAttempt(**{key: value for key, value in row["arms"][arm].items() if key != "code"})


def shown(found: stats.Estimate | None) -> str:
    return f"{found.value:.3f} ({found.low:.3f} to {found.high:.3f})" if found else "none"
