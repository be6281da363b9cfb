"""What `--simple-share` does: a small adapter for each share, tried on the same programs.

python benchmarks/simple_share.py REFACTORY ITP1 OUT [SHARE...]

The pairs are mined as in finetuning.py, and the programs are held-out ones that it leaves over.
Name some of SHARES to train only those. Run again, it goes on from what OUT holds.
"""

import sys
from pathlib import Path

from finetuning import Bench
from finetuning_report import shown
from saved_rows import read

from unknot.cli.display import progress_line
from unknot.core.settings import load_settings
from unknot.eval import stats
from unknot.finetune.pairs import Origin, Split
from unknot.gate.gate import Gate
from unknot.loop.runtime import Runtime

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHARES, N, EACH = (0, 0.1, 0.3), 5, 50


def left_over(benches: list[Bench]) -> list:
    """A share decides which programs train, and with that which are held out."""
    held = [
        {pair.before for c in bench.courses for pair in bench.pairs(c, Split.TEST)}
        for bench in benches
    ]
    reported = {each[1].before for bench in benches for each in bench.counted() + bench.in_trial()}
    free = set.intersection(*held) - reported
    every = (benches[0].first(course, 10**6) for course in benches[0].courses)
    return [each for own in every for each in [e for e in own if e[1].before in free][:EACH]]


def try_out(bench: Bench, programs: list) -> None:
    bench.train(epochs=1)
    tuned = bench.tuned()
    for _, pair, assignment, save in bench.to_do("tried.jsonl", programs):
        gate = Gate(tuned.judge_for(assignment), pair.before)
        tried = bench.attempt(tuned, "model", gate, pair, n=N, rounds=1)
        save(tried | bench.passing(tuned, pair, assignment, N))


def report(bench: Bench, first: Bench) -> None:
    rows, others = (read(each.out / "tried.jsonl") for each in (bench, first))
    if not rows or len(rows) != len(others):
        return
    pairs = [pair for course in bench.courses for pair in bench.pairs(course, Split.TRAIN)]
    simple = sum(pair.source is Origin.ITSELF for pair in pairs)
    falls = [row["cc_before"] - row["cc_after"] for row in rows]
    gains = [row["helped"] - other["helped"] for row, other in zip(rows, others, strict=True)]
    print(f"{bench.out.name}: {simple} of {len(pairs)} pairs map to themselves")
    print(f"  lower CC in {sum(row['helped'] for row in rows)} of {len(rows)}")
    print(f"  against {first.out.name}: {shown(stats.mean(gains))}")
    print(f"  CC falls {shown(stats.ratio(falls, [row['cc_before'] for row in rows]))}")
    print(f"  samples that pass {shown(stats.mean([row['passing'] / N for row in rows]))}")
    print(f"  of them, no copies {shown(stats.mean([row['rewrites'] / N for row in rows]))}")


if __name__ == "__main__":
    refactory, itp1, out = map(Path, sys.argv[1:4])
    courses = {"refactory": refactory, "itp1": itp1}
    settings = load_settings(engine={"model": MODEL}, cache_dir=out / "cache")
    with Runtime(settings) as runtime, progress_line() as progress:
        benches = {s: Bench(courses, out / f"share-{s}", runtime, progress) for s in SHARES}
        for share, bench in benches.items():
            bench.mine(simple_share=share)
        programs = left_over(list(benches.values()))
        for share in map(float, sys.argv[4:] or SHARES):
            try_out(benches[share], programs)
        for bench in benches.values():
            report(bench, benches[0])
