"""The inputs that tests give, and the shapes that are learned from them to make more."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from unknot.core.source import parse
from unknot.course.assignment import Assignment, File, Kind
from unknot.gate.behaviour import calls
from unknot.gate.behaviour.layout import learn_layout
from unknot.gate.behaviour.parts import BETWEEN, Frame, PartsShape
from unknot.gate.behaviour.runs import Trial
from unknot.gate.behaviour.shape import Shape

_MOST_VARIED_BYTES, _MOST_VARIED_FILES = 4000, 4


@dataclass(frozen=True)
class GivenInput:
    kind: Kind
    given: str
    stdin: str = ""
    args: tuple[str, ...] = ()
    files: tuple[File, ...] = ()
    secret: bool = False
    outputs: tuple[str, ...] = ()
    """The files that it should write."""

    @property
    def framed(self) -> tuple[Frame, list[str]]:
        varied = [file for file in self.files if _is_small_text(file)][:_MOST_VARIED_FILES]
        fixed = tuple(file for file in self.files if file not in varied)
        frame = Frame(bool(self.stdin), bool(self.args), tuple(f.path for f in varied), fixed)
        parts = [part for part in (self.stdin, "".join(f"{a}\n" for a in self.args)) if part]
        parts += [file.data.decode() for file in varied]
        return frame, [*(part.replace(BETWEEN, "") for part in parts), self.given]


def given_by_tests(assignment: Assignment, code: str) -> Iterator[GivenInput]:
    """Shared data files are part of an input where the test or the program names them.

    An input that needs a private one is a secret, as that of a hidden test is.
    """
    data = [file for file in assignment.files if file.private or _is_small_text(file)]
    for test in assignment.tests:
        if test.kind in (Kind.INPUT, Kind.CALL, Kind.SNIPPET):
            texts = "\n".join((code, assignment.prelude, test.given, test.stdin, *test.args))
            named = [f for f in data if posixpath.basename(f.path).removesuffix(".py") in texts]
            secret = test.hidden or any(file.private for file in named)
            files = tuple({file.path: file for file in (*named, *test.files)}.values())
            given = test.given if test.kind is Kind.INPUT else test.code
            outputs = tuple(file.path for file in test.writes)
            yield GivenInput(test.kind, given, test.stdin, test.args, files, secret, outputs)


def _is_small_text(file: File) -> bool:
    if len(file.data) > _MOST_VARIED_BYTES or file.path.endswith(".py"):
        return False
    return file.data.decode(errors="ignore").replace(BETWEEN, "").encode() == file.data


@lru_cache(maxsize=64)
def seeds(samples: tuple[GivenInput, ...], prelude: str) -> list[Trial]:
    """The samples as trials. A shape learns from hidden tests only where it has no others."""
    named = calls.literals(parse(prelude))
    groups: dict[tuple[Kind, str, Frame], list[GivenInput]] = {}
    for sample in samples:
        is_code = sample.kind is not Kind.INPUT
        template = calls.split(sample.given, named, _file_names([sample]))[0] if is_code else ""
        groups.setdefault((sample.kind, template, sample.framed[0]), []).append(sample)
    found = []
    for (kind, template, frame), group in groups.items():
        shape = _shape(template, frame, [one for one in group if not one.secret] or group, named)
        for sample in group:
            found.append(Trial(kind, BETWEEN.join(sample.framed[1]), shape, sample.secret, frame))
    return sorted(found, key=lambda seed: seed.secret)


def _file_names(samples: Sequence[GivenInput]) -> frozenset[str]:
    paths = {path for s in samples for path in (*s.outputs, *(file.path for file in s.files))}
    return frozenset(n for p in paths for n in (p, f"./{p}", f"/tmp/{p}", posixpath.basename(p)))


def _shape(
    template: str, frame: Frame, samples: list[GivenInput], named: Mapping[str, Any]
) -> Shape:
    names = _file_names(samples)
    rows = [sample.framed[1] for sample in samples]
    *others, texts = zip(*rows, strict=True)
    main: Shape = (
        calls.CallShape(template, [calls.split(text, named, names)[1] for text in texts], names)
        if template
        else learn_layout(texts)
    )
    return PartsShape(frame, [*map(learn_layout, others), main], rows, names) if others else main
