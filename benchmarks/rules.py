"""How far the rules alone lower mean CC on a course, through the whole gate.

    python -m benchmarks rules COURSE [--each N] [-o results.jsonl]

Runs `unknot refactor --sources rules` on each assignment and sums over the programs that pass their
tests. Exits with 1 if a comment was lost. docs/results.md has the method and the figures.
"""

import json
import random
import subprocess
import sys
import tokenize
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.support.arguments import parser_for
from benchmarks.support.cuts import cut_in_cc
from unknot.change.sentences import brief
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, submissions
from unknot.program.tokens import tokens

UNKNOT = [sys.executable, "-c", "from unknot.cli import main; main()"]


def refactored(assignment, each, seed):
    files = [str(path) for path in submissions(assignment)]
    if each and each < len(files):
        files = random.Random(f"{seed} {assignment.name}").sample(files, each)
    if not files:
        return []
    command = [*UNKNOT, "refactor", *files, "-a", str(assignment), "--sources", "rules", "--json"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    rows = [json.loads(line) for line in run.stdout.split("\n") if line]
    if run.returncode > 2 or not rows:
        sys.exit(f"{assignment}: {run.stderr.strip()}")
    if len(rows) < len(files):
        print(f"{assignment}: no answer for {len(files) - len(rows)} files", file=sys.stderr)
    return rows


def comments(source):
    return Counter(token.string for token in tokens(source.code) if token.type == tokenize.COMMENT)


def lost_comments(row):
    """A comment that a step quotes was taken out with its code, and the student is told."""
    gone = comments(Source.read(Path(row["file"]))) - comments(Source(row["code"]))
    told = " ".join(step["lesson"] for step in row["steps"])
    return sum(count for text, count in gone.items() if brief(text.strip()) not in told)


def summary(rows):
    accepted = [row for row in rows if row["status"] != "input_fails"]
    if not accepted:
        sys.exit("no program passes its tests")
    improved = [row for row in accepted if row["status"] == "improved"]
    figures = {"programs": len(rows), "accepted": len(accepted), "improved": len(improved)}
    for metric in ("cc", "cognitive"):
        before = mean(row["before"][metric] for row in accepted)
        after = mean((row.get("after") or row["before"])[metric] for row in accepted)
        change = round(100 * (after - before) / before, 1) if before else 0.0
        figures[metric] = {"before": round(before, 2), "after": round(after, 2), "percent": change}
    return {
        **figures,
        "cut": cut_in_cc(accepted),
        "comments_lost": sum(map(lost_comments, improved)),
    }


def main():
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument(
        "--each", type=int, help="a random sample of this size from each assignment"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, help="keep every answer here")
    options = parser.parse_args()
    folders = assignment_folders(options.course)
    rows = [row for folder in folders for row in refactored(folder, options.each, options.seed)]
    if options.output:
        options.output.write_text("".join(json.dumps(row) + "\n" for row in rows))
    figures = summary(rows)
    print(json.dumps(figures))
    return int(figures["comments_lost"] > 0)
