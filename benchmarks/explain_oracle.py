"""Precision and recall of `explain` on RefactoringMiner's Python oracle, by type.

    python -m benchmarks explain_oracle RefactoringMiner/src/test/resources/oracle

Labels that were validated as true (TP, CTP) are the truth. A finding is right if a label of its
commit has its type and names the same things, in the same function; each label serves once. Every
other finding counts as wrong, also one of a type that the oracle never has.

The commits are split by the first digit of their hash. Tune on 0 to 3 only. Mistakes on 4 to 7 are
not listed, so that the figure for that part says what to expect on new code.
"""

import json
import re
import time
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath

from benchmarks.support.arguments import parser_for
from unknot.explain import Finding, explain

PARTS = {"tuning": "0123", "held-out": "4567"}


def commits(oracle: Path, hashes: str):
    for commit in json.loads((oracle / "python-dataset/data.json").read_text()):
        if commit["sha1"][0] in hashes:
            project = oracle / "commits" / PurePosixPath(commit["repository"]).stem
            listed = json.loads(Path(f"{project}-{commit['sha1']}.json").read_text())
            sides = [
                {
                    file: Path(f"{project}-{listed[version]}", file).read_text(errors="replace")
                    for file in listed[files]
                }
                for version, files in (
                    ("parentCommitId", "filesBefore"),
                    ("currentCommitId", "filesCurrent"),
                )
            ]
            labels = [each for each in commit["refactorings"] if "TP" in each["validation"]]
            yield commit["sha1"], sides, labels


def names_of(found: Finding) -> set[str]:
    """What is declared at its places, and the function or class that holds it."""
    places = found.before + found.after
    if found.type in ("Add Parameter", "Reorder Parameter"):  # the old function may be renamed
        places = found.after
    elif found.type == "Remove Parameter":
        places = found.before
    names = {place.name for place in places}
    if found.type.endswith("Class") and places[0].name.endswith(".py"):
        names.add("__module__")
    is_of_members = found.type.endswith((" Method", " Class", "class"))
    if not is_of_members or found.type.startswith(("Extract", "Inline", "Rename")):
        names.add(found.scope)
    return {re.split(r"[./]", name.removesuffix(".py"))[-1] for name in names} - {""}


def is_match(found: Finding, label: dict) -> bool:
    text = label["description"]
    if found.type.endswith(("Parameter", "Variable")):  # a signature names every parameter
        text = re.sub(r"\(.*?\)(?= from class)", "", text)
    return found.type == label["type"] and names_of(found) <= set(re.findall(r"\w+", text))


def score(findings, labels):
    """The findings that are right, those that are not, and the labels that were missed."""
    right, wrong, missed = [], [], list(labels)
    for found in findings:
        label = next((each for each in missed if is_match(found, each)), None)
        (right if label else wrong).append(found)
        if label:
            missed.remove(label)
    return right, wrong, missed


def row(title: str, tally: Counter) -> str:
    right, found, labels = tally["right"], tally["found"], tally["labels"]
    shares = (f"{right / total:.3f}" if total else "" for total in (found, labels))
    return f"| {title} | {labels} | {found} | {right} | {' | '.join(shares)} |"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("oracle", type=Path)
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("--part", choices=PARTS, default="tuning")
    chosen.add_argument("--hashes", help="first digits of the commits to use, in place of a part")
    parser.add_argument("--errors", action="store_true", help="list each disagreement")
    options = parser.parse_args()
    hashes = options.hashes or PARTS[options.part]
    if options.errors and not set(hashes) <= set(PARTS["tuning"]):
        parser.error("--errors lists the mistakes on the tuning part only")
    types, by_count, skipped, count = defaultdict(Counter), 0, 0, 0
    for sha, sides, labels in commits(options.oracle, hashes):
        found = explain(*sides)
        right, wrong, missed = score(found.refactorings, labels)
        kinds = {
            "right": Counter(each.type for each in right),
            "found": Counter(each.type for each in found.refactorings),
            "labels": Counter(each["type"] for each in labels),
        }
        for column, counts in kinds.items():
            for kind, number in counts.items():
                types[kind][column] += number
        by_count += (kinds["found"] & kinds["labels"]).total()
        skipped, count = skipped + len(found.skipped), count + 1
        if options.errors:
            for each in wrong:
                at = (f"{p.file}:{p.start}" for p in (*each.before[:1], *each.after[:1]))
                print(sha[:6], "WRONG", each.type, each.description, *at)
            for label in missed:
                print(sha[:6], "MISSED", label["description"])
            for each in found.skipped:
                print(sha[:6], "SKIPPED", each.file, each.reason)
    total = sum(types.values(), Counter())
    print("| Type | Labels | Found | Right | Precision | Recall |\n|---|--:|--:|--:|--:|--:|")
    for kind in sorted(types, key=lambda kind: (-types[kind]["labels"], kind)):
        print(row(kind, types[kind]))
    print(row("**All**", total))
    print(row("All, by each commit's count of a type", Counter(dict(total, right=by_count))))
    print(f"\n{count} commits, {skipped} files skipped, {time.process_time():.0f} CPU-seconds")
