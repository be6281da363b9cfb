"""`explain` on the 16 pairs and the demo of RefactoringMiner++.

python -m benchmarks explain_cpp RefactoringMinerPP
"""

from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.explain import Explanation
from unknot.explain.paths import explain_paths


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("project", type=Path)
    project = parser.parse_args().project
    pairs = sorted(project.glob("testdata/*/Cpp"))
    found = alone = silent = 0
    for pair in pairs:
        result = explain_paths(pair / "parent", pair / "current")
        wanted = pair.parent.name.replace("Field", "Attribute")
        kinds = {each.type.replace(" ", "") for each in result.refactorings}
        found += wanted in kinds
        alone += kinds == {wanted} and not result.behavior_changes
        silent += all(explain_paths(f, f) == Explanation() for f in pair.glob("*/*.cpp"))
        print(pair.parent.name)
        show(result)
    print("demo")
    show(explain_paths(project / "demo/Parent.cpp", project / "demo/Current.cpp"))
    print(f"Of {len(pairs)} pairs, {found} give their own type, {alone} nothing else,")
    print(f"and {silent} nothing when each file is compared with itself.")


def show(result: Explanation) -> None:
    for each in (*result.refactorings, *result.behavior_changes):
        print(f"    {each.type}: {each.description} {list(each.lines)}")
