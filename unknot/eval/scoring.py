"""The paper's measures of a program, and of each raw sample that rewrites it."""

import ast
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein
from ruff import find_ruff_bin  # type: ignore[import-untyped]

from unknot.core.errors import InputError
from unknot.core.source import Source, parse
from unknot.engine.base import Finish, Sample
from unknot.explain import refactoring_names
from unknot.loop.sampling import extract_code
from unknot.program.metrics import measure, similarity
from unknot.program.tokens import comments
from unknot.sandbox.judge import Judge

# Quotes are left alone, as the paper's formatter leaves them.
_FORMAT = ("format", "--isolated", "--no-cache", "--config", "format.quote-style='preserve'", "-")


@dataclass(frozen=True)
class Measures:
    """Of one version. Distance and similarity are to the student's program."""

    cc: int
    loc: int
    chars: int
    tokens: int
    comments: int
    comments_kept: int
    """How many of the student's comments it holds, word for word."""
    distance: int
    similarity: float
    format_distance: int | None
    """None if the formatter cannot read it."""


@dataclass(frozen=True)
class ScoredSample:
    compiles: bool = False
    copy: bool = False
    """It has the syntax tree of the student's program."""
    measures: Measures | None = None
    """Only if it passes the tests."""
    refactorings: tuple[str, ...] = ()
    """Likewise."""


@dataclass(frozen=True)
class ScoredSamples:
    """One prompt's samples."""

    samples: tuple[ScoredSample, ...]

    @property
    def passing(self) -> list[Measures]:
        return [each.measures for each in self.samples if each.measures]

    @property
    def rewrites(self) -> int:
        """How many pass and are no copy."""
        return sum(1 for each in self.samples if each.measures and not each.copy)


def measures(original: str, code: str) -> Measures:
    size = measure(code)
    return Measures(
        *(size.cc, size.loc, size.chars, size.tokens, size.comments),
        comments_kept=(_comments(original) & _comments(code)).total(),
        distance=Levenshtein.distance(original, code),
        similarity=similarity(original, code),
        format_distance=_format_distance(code),
    )


def score(original: str, samples: Sequence[Sample], judge: Judge) -> ScoredSamples:
    scored = {each: _score(original, each, judge) for each in dict.fromkeys(samples)}
    return ScoredSamples(tuple(scored[each] for each in samples))


def _score(original: str, sample: Sample, judge: Judge) -> ScoredSample:
    try:
        code = Source(extract_code(sample.text)).code
        tree = parse(code)
        if sample.finish is Finish.CUT_OFF or not tree.body:
            return ScoredSample()
        copy = ast.dump(tree) == ast.dump(parse(original))
        if not judge.screen(code).accepted:
            return ScoredSample(True, copy)
        return ScoredSample(True, copy, measures(original, code), refactoring_names(original, code))
    except InputError:
        return ScoredSample()


def _comments(code: str) -> Counter[str]:
    return Counter(comment.lstrip("#").strip() for comment in comments(code))


def _format_distance(code: str) -> int | None:
    command = [find_ruff_bin(), *_FORMAT]
    run = subprocess.run(command, input=code.encode(), capture_output=True, env={}, check=False)
    return None if run.returncode else Levenshtein.distance(code, run.stdout.decode())
