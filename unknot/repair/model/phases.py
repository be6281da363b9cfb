"""Asks the model to mend the syntax, one error at a time, and then what the program does."""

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

TOO_LONG = "The program is too long for the model."
_MOST_ERRORS = 5


def syntax_phase(search: RepairSearch) -> list[str]:
    """Versions that compile and keep the student's logic, the nearest first."""
    code = search.original.code
    for _ in range(_MOST_ERRORS):
        error = syntax_error(code)
        assert error
        merged = dict.fromkeys(_merged(search, code, error))
        kept = sorted(
            (c for c in merged if keeps_logic(search.original.code, c)), key=search.distance
        )
        errors = {each: syntax_error(each) for each in kept}
        if valid := [
            each for each in kept if not (errors[each] or search.disclosed(each, "model"))
        ]:
            return valid
        further = (c for c, left in errors.items() if left and _row(left) > _row(error))
        if not (code := next(further, "")):
            break
    return []


def semantic_phase(search: RepairSearch, classmates: Classmates) -> None:
    """An ensemble of prompts. It ends early once a patch is small."""
    settings, code = search.settings, search.start
    judgement, assignment = search.judge.judge(code), search.assignment
    shots = nearest_shots(search, code, classmates)
    asked = set()
    for prompt in settings.prompts:
        requests = [
            semantic_request(code, judgement, assignment, prompt, settings, examples)
            for examples in ([shots, []] if shots else [[]])
        ]
        if search.bound > settings.small_patch and requests[0] not in asked:
            asked.add(requests[0])
            answers = [each for each in _answers(search, *requests) if not syntax_error(each)]
            search.progress("checking candidates")
            versions = [*answers, *(in_names_of(code, each) for each in answers)]
            search.offer_trimmed(code, (Candidate(each, "model") for each in versions))


def _merged(search: RepairSearch, code: str, error: SyntaxError) -> Iterator[str]:
    """Through a patch, which keeps the student's comments where the model drops them."""
    settings = search.settings
    part = chunk(code, _row(error)) if settings.chunking else Chunk("", code, "")
    message = f"line {_row(error) - part.before.count(chr(10))}: {error.msg}"
    for said in [message, None] if settings.compiler_message else [None]:
        for answer in _answers(search, syntax_request(part.text, said, settings)):
            patch = Patch(code, part.merged(answer))
            yield patch.apply(patch.whole)


def _answers(search: RepairSearch, *requests: Request) -> Iterator[str]:
    """The code in the samples for the first request that fits the model."""
    if (samples := search.ask_model(requests, "repair")) is None:
        search.notes.append(TOO_LONG)
    for each in (each for each in samples or () if each.finish is Finish.STOP):
        try:
            yield search.anonymous(Source(extract_code(each.text)).code, "model")
        except LimitError:
            continue


def _row(error: SyntaxError) -> int:
    return error.lineno or 1
