"""Taking a deleted student out of what a course keeps for feedback."""

from collections.abc import Collection
from pathlib import Path

from unknot.feedback.answers import SavedAnswers
from unknot.feedback.review import Review


def forget_students(course: Path, names: Collection[str]) -> int:
    """`names` are accounts, and folders in `submissions`. Returns how many answers went.

    Classmates' answers that drew on their code go too, and are made again when next asked for.
    """
    Review(course).forget(names)
    return SavedAnswers(course).forget(names)
