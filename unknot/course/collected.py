"""The programs that a course has collected from its web page.

They lie in `COURSE/.collected/ASSIGNMENT/submissions/AUTHOR/`, apart from what was handed in, so
that no import, upload or feedback takes them for that. A course collects while the folder exists.
"""

from pathlib import Path


def collection_of(course: Path) -> Path:
    return course / ".collected"


def is_collecting(course: Path) -> bool:
    return collection_of(course).is_dir()


def authors_folder(assignment: Path) -> Path:
    """An assignment that is a link has its course where the link is."""
    place = assignment if assignment.is_symlink() else assignment.resolve()
    return collection_of(place.parent) / place.name / "submissions"


def collected(assignment: Path) -> list[Path]:
    """By author, and then in time order."""
    return sorted(authors_folder(assignment).glob("*/*.py"))
