"""Names the refactorings in a change, and the changes of behaviour. No code is run.

`readers` make one model of Python and C++, `matching` pairs its parts, `bodies` looks inside
functions, and `compare.py` puts these together.
"""

from unknot.explain.findings import (
    ChangeType,
    Explanation,
    Finding,
    Place,
    RefactoringType,
    Skipped,
)
from unknot.explain.versions import explain, explain_texts, refactoring_names
from unknot.program.languages import Language

__all__ = [
    "ChangeType",
    "Explanation",
    "Finding",
    "Language",
    "Place",
    "RefactoringType",
    "Skipped",
    "explain",
    "explain_texts",
    "refactoring_names",
]
