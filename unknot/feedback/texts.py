"""The English texts, made elsewhere in Unknot, that `visible` translates."""

from collections.abc import Iterator

from unknot.change import lessons
from unknot.eval.teaching import FAILURES
from unknot.feedback import visibility
from unknot.feedback.wording import lesson_texts
from unknot.gate.behaviour import baseline
from unknot.loop.search import OUT_OF_TIME
from unknot.refactor.results import NO_ANSWER
from unknot.repair import pipeline, results


def shipped_texts() -> Iterator[str]:
    yield from lesson_texts().values()
    for table in ("lessons", "change", "comment"):
        yield from lessons.TEXTS[table].values()
    yield from (baseline.NOT_DETERMINISTIC, baseline.ANOTHER_ANSWER, OUT_OF_TIME, NO_ANSWER)
    yield from (visibility.WAITING, *visibility.BEFORE_RELEASE.values(), *FAILURES.values())
    yield from (results.WITHHELD, pipeline.TESTS_DECIDE, pipeline.ONLY_FIT_TESTS)
    yield from (pipeline.ONLY_SYNTAX, pipeline.NO_MODEL, pipeline.TOO_LONG)
