"""Compares `judge` with Refactory's own labels, which are in its authors' folder names.

python -m benchmarks labels REFACTORY_COURSE
"""

import time
from collections import Counter
from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.core.parallel import in_order
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, load_assignment, submissions
from unknot.loop.runtime import Runtime


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    course = parser.parse_args().course
    counts: Counter[tuple[str, str]] = Counter()
    started = time.monotonic()
    with Runtime(load_settings(cache_size=0)) as runtime:
        for folder in assignment_folders(course):
            judge = runtime.judge_for(load_assignment(folder))
            files = list(submissions(folder))
            codes = (Source.read(file).code for file in files)
            verdicts = in_order(judge.judge, codes, runtime.settings.sandbox.workers)
            for file, found in zip(files, verdicts, strict=True):
                label = file.parent.name.partition("_")[0]
                counts[label, found.verdict] += 1
                if found.accepted != (label == "correct"):
                    print(file.parent.name, found)
    for (label, verdict), count in sorted(counts.items()):
        print(f"{label:8} {verdict:14} {count}")
    print(f"{counts.total()} programs in {time.monotonic() - started:.0f} s")
