"""`explain` on the 16 pairs and the demo of RefactoringMiner++.

python benchmarks/explain_cpp.py RefactoringMinerPP
"""

import sys
from pathlib import Path

from unknot.explain import Explanation
from unknot.explain.paths import explain_paths


def main(project: Path) -> None:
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


if __name__ == "__main__":
    main(Path(sys.argv[1]))
