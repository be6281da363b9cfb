"""Duplicated runs of statements, and whether to extract them. See docs/clones.md.

`outline` turns a file into strings; `repeats` and `edited` find copies in those; `index` keeps the
best of them; `worth` decides as AntiCopyPaster does; and `extract` makes the function.
"""

from unknot.clones.extract import Declined, Extraction, extract_finding
from unknot.clones.findings import Finding, Fragment, Kind
from unknot.clones.index import Index, find_clones
from unknot.clones.settings import CloneSettings

__all__ = [
    "CloneSettings",
    "Declined",
    "Extraction",
    "Finding",
    "Fragment",
    "Index",
    "Kind",
    "extract_finding",
    "find_clones",
]
