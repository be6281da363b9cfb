"""Names the refactorings in a change, and the changes of behaviour. No code is run.

`readers` make one model of Python and C++, `matching` pairs its parts, `bodies` looks inside
functions, and `compare.py` puts these together.
"""

from unknot.explain.findings import Change, Explanation, Finding, Place, Refactoring, Skipped
from unknot.explain.versions import explain, explain_texts, refactoring_names
from unknot.program.languages import Language

__all__ = [
    "Change",
    "Explanation",
    "Finding",
    "Language",
    "Place",
    "Refactoring",
    "Skipped",
    "explain",
    "explain_texts",
    "refactoring_names",
]
