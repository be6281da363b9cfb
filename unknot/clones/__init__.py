"""Duplicated runs of statements, and whether to extract them. See docs/clones.md.

`encoded_files` turns a file into strings; `repeats` and `edited` find copies in those; `index`
keeps the best; `recommending` decides as AntiCopyPaster does; and `extract` makes the function.
"""

from unknot.clones.extract import Declined, Extraction, extract_finding
from unknot.clones.groups import CloneGroup, CloneKind, Fragment
from unknot.clones.index import Index, find_clones
from unknot.clones.settings import CloneSettings

__all__ = [
    "CloneGroup",
    "CloneKind",
    "CloneSettings",
    "Declined",
    "Extraction",
    "Fragment",
    "Index",
    "extract_finding",
    "find_clones",
]
