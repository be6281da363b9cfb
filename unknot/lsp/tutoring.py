"""The "simplify" and "hint" actions, which run the assignment's tests."""

from dataclasses import dataclass, replace
from functools import partial

from lsprotocol import types

from unknot.client import Refactoring, Repair, texts
from unknot.client.answers import decode
from unknot.clones.project import CloneProject
from unknot.core.source import plain_text
from unknot.course.hints import HintLevel
from unknot.lsp.documents import Document
from unknot.lsp.editor import SOURCE, Editor
from unknot.lsp.tutors import LocalTutor, RemoteTutor


@dataclass(frozen=True)
class Hints:
    """A repair of one text, and how much of it the student has asked to see."""

    code: str
    answer: Repair
    level: HintLevel = HintLevel.TEST

    @property
    def further(self) -> "Hints":
        rank = min(self.level.rank + 1, HintLevel(self.answer.level).rank)
        return replace(self, level=list(HintLevel)[rank]) if self.answer.hints else self

    @property
    def patch(self) -> str | None:
        shown = self.level is HintLevel.PATCH and self.answer.status == "repaired"
        return plain_text(self.answer.code) if shown and self.answer.code else None

    @property
    def message(self) -> str:
        if self.answer.status == "already_passes":
            return "it passes its tests."
        parts = [f"Line {first}: {text}" for first, _, text in self._places]
        parts = parts or [texts.judgement(self.answer)]
        if self.patch:
            parts.append("The fix is now among the quick fixes.")
        elif self.further != self:
            parts.append("Ask again for more.")
        else:
            if self.answer.status == "failed":
                parts.append("No fix was found.")
            parts += self.answer.notes
        return "\n".join(parts)

    @property
    def _places(self) -> list[tuple[int, int, str]]:
        hints = () if self.level is HintLevel.TEST else self.answer.hints
        told = self.level is not HintLevel.WHERE
        return [(h.line, h.end_line, h.text if told and h.text else "look here.") for h in hints]

    def diagnostics(self, document: Document) -> list[types.Diagnostic]:
        severity = types.DiagnosticSeverity.Information
        return [
            types.Diagnostic(document.span(first, last), text, severity, "hint", source=SOURCE)
            for first, last, text in self._places
        ]


class Tutoring:
    def __init__(self, editor: Editor, tutor: LocalTutor | RemoteTutor) -> None:
        self._editor, self._tutor = editor, tutor
        self._hints: dict[str, Hints] = {}

    def hints(self, document: Document) -> Hints | None:
        """They hold only for the text that they were made for."""
        hints = self._hints.get(document.uri)
        return hints if hints and hints.code == document.code else None

    async def hint(self, document: Document, project: CloneProject) -> None:
        """Each time one level more: the failing test, where, what kind of mistake, the patch."""
        if hints := self.hints(document):
            hints = hints.further
        else:
            work = partial(self._tutor.ask, "repair", document, project)
            answer = decode(Repair, await self._editor.working("Looking for a hint", work))
            hints = Hints(document.code, answer)
        self._hints[document.uri] = hints
        self._editor.tell(hints.message)

    async def simplify(self, document: Document, project: CloneProject) -> None:
        work = partial(self._tutor.ask, "refactor", document, project)
        answer = decode(Refactoring, await self._editor.working("Simplifying", work))
        if answer.status == "improved":
            await self._editor.apply("Simplify", [(document, plain_text(answer.code))])
            self._editor.tell(_lessons(answer))
        elif answer.status == "unchanged":
            self._editor.tell(" ".join(["no simpler version was found.", *answer.notes]))
        else:
            self._editor.tell(f"it must pass its tests first: {texts.judgement(answer)}")


def _lessons(answer: Refactoring) -> str:
    assert answer.before and answer.after
    tried = f" and behaves as before on {answer.inputs_tried} inputs" if answer.inputs_tried else ""
    headline = f"CC {answer.before.cc} -> {answer.after.cc}. It passes the tests{tried}."
    lessons = dict.fromkeys(step.lesson for step in answer.steps)
    return "\n".join([headline, *lessons, *answer.notes])
