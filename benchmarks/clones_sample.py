"""Prints a seeded sample of the findings in some folders, for someone to read and label.

python -m benchmarks clones_sample FOLDER... [--size 50] [--seed 0]
"""

import random
from pathlib import Path
from textwrap import dedent

from benchmarks.support.arguments import parser_for
from unknot.clones.project import CloneProject, ProjectSettings
from unknot.clones.project_files import ProjectFiles


def main():
    parser = parser_for(__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--size", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=int, default=12, help="the most that is shown of a copy")
    options = parser.parse_args()
    found = []
    for folder in options.folders:
        (files := ProjectFiles(CloneProject(folder, ProjectSettings()))).add([folder])
        found += [(files, finding) for finding in files.index.findings()]
    print(len(found), "groups,", sum(each.recommended for _, each in found), "recommended")
    for number, (files, each) in enumerate(
        random.Random(options.seed).sample(found, options.size), 1
    ):
        print(f"=== {number}. {each.headline}, recommended: {each.recommended}")
        for copy in (each.fragments[0], each.fragments[-1]):
            rows = files.original(copy.file).split("\n")[copy.start - 1 : copy.end]
            shown = [row for row in rows if row.strip()[:1] not in "#"][: options.rows]
            print(f"--- {Path(copy.file).name}:{copy.start}", dedent("\n".join(shown)), sep="\n")
