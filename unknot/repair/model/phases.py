"""Asks the model to mend the syntax, one error at a time, and then what the program does."""

import time
from collections.abc import Iterator

from unknot.core.errors import LimitError
from unknot.core.source import Source
from unknot.engine.base import Finish, Request
from unknot.loop.sampling import extract_code
from unknot.loop.search import Candidate
from unknot.peers import Classmates
from unknot.repair.model.chunks import Chunk, chunk
from unknot.repair.model.prompts import semantic_request, syntax_request
from unknot.repair.model.shots import nearest_shots
from unknot.repair.search import RepairSearch
from unknot.repair.syntax.mending import keeps_logic
from unknot.repair.text.naming import in_names_of
from unknot.repair.text.outline import syntax_error
from unknot.repair.text.patch import Patch

OUT_OF_TIME = "The time budget ran out, so a smaller fix may be possible."
TOO_LONG = "The program is too long for the model."
_MOST_ERRORS = 5


class ModelPhases:
    """Nothing loads until a prompt is sent."""

    def __init__(self, search: RepairSearch, classmates: Classmates) -> None:
        self._search, self._classmates = search, classmates
        self._deadline: float | None = None

    def syntax_phase(self) -> list[str]:
        """Versions that compile and keep the student's logic, the nearest first."""
        search, code = self._search, self._search.original.code
        for _ in range(_MOST_ERRORS):
            error = syntax_error(code)
            assert error
            merged = dict.fromkeys(self._merged(code, error))
            kept = sorted(
                (c for c in merged if keeps_logic(search.original.code, c)), key=search.distance
            )
            errors = {each: syntax_error(each) for each in kept}
            if valid := [each for each, left in errors.items() if not left]:
                return valid
            further = (c for c, left in errors.items() if left and _row(left) > _row(error))
            if not (code := next(further, "")):
                break
        return []

    def semantic_phase(self) -> None:
        """An ensemble of prompts. It ends early once a patch is small."""
        search, settings = self._search, self._search.settings
        code = search.start
        judgement, assignment = search.judge.judge(code), search.assignment
        shots = nearest_shots(search, code, self._classmates)
        if shots or search.runtime.is_tuned(assignment, "repair"):
            search.guard_privacy("model")
        asked = set()
        for prompt in settings.prompts:
            requests = [
                semantic_request(code, judgement, assignment, prompt, settings, examples)
                for examples in ([shots, []] if shots else [[]])
            ]
            if search.bound > settings.small_patch and requests[0] not in asked:
                asked.add(requests[0])
                answers = [each for each in self._answers(*requests) if not syntax_error(each)]
                search.progress("checking candidates")
                versions = [*answers, *(in_names_of(code, each) for each in answers)]
                search.offer_trimmed(code, (Candidate(each, "model") for each in versions))

    def _merged(self, code: str, error: SyntaxError) -> Iterator[str]:
        """Through a patch, which keeps the student's comments where the model drops them."""
        settings = self._search.settings
        part = chunk(code, _row(error)) if settings.chunking else Chunk("", code, "")
        message = f"line {_row(error) - part.before.count(chr(10))}: {error.msg}"
        for said in [message, None] if settings.compiler_message else [None]:
            for answer in self._answers(syntax_request(part.text, said, settings)):
                patch = Patch(code, part.merged(answer))
                yield patch.apply(patch.whole)

    def _answers(self, *requests: Request) -> Iterator[str]:
        """The code in the samples for the first request that fits the model."""
        search = self._search
        if self._deadline is not None and time.monotonic() > self._deadline:
            search.notes.append(OUT_OF_TIME)
            return
        self._deadline = self._deadline or time.monotonic() + search.settings.time_budget
        if (samples := search.ask_model(requests, "repair")) is None:
            search.notes.append(TOO_LONG)
        for each in (each for each in samples or () if each.finish is Finish.STOP):
            try:
                yield search.anonymous(Source(extract_code(each.text)).code, "model")
            except LimitError:
                continue


def _row(error: SyntaxError) -> int:
    return error.lineno or 1
