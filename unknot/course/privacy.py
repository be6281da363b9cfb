"""Which of the data files beside an assignment's tests a student may come to see."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

_SECRET_WORD = re.compile(
    r"solution|answer|reference|oracle|instructor|teacher|secret|hidden|private"
    r"|(?<![a-z])(soln?s?|keys?|ref|model|staff|gold(en)?|correct)(?![a-z])"
)
_SOLUTION = re.compile(r"solution.*\.py$|answer_?key|(^|/)reference\.py$")
_TABLES_OF_CASES = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".pkl", ".pickle")


def is_named_as_secret(path: str, program_path: str = "") -> bool:
    """A folder that the program is in too says nothing, whatever its name."""
    return bool(_SECRET_WORD.search(_apart_from(program_path, path)))


def is_solution(path: str, program_path: str = "") -> bool:
    """Among files that are meant for the program, only the plainest names count."""
    return bool(_SOLUTION.search(_apart_from(program_path, path)))


def _apart_from(program_path: str, path: str) -> str:
    *folders, name = path.lower().split("/")
    shared = program_path.lower().split("/")
    return "/".join([*(folder for folder in folders if folder not in shared), name])


class Mentions:
    """The files that some texts name: in full, without the suffix, or by a pattern."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [text[:100_000] for text in texts]

    @cached_property
    def _words(self) -> set[str]:
        return set(re.findall(r"[\w-]+(?:\.[\w-]+)*", "\n".join(self._texts)))

    @cached_property
    def _patterns(self) -> list[str]:
        short = (text.lstrip("./") for text in self._texts if "*" in text and len(text) < 200)
        return [text for text in short if re.fullmatch(r"[\w*?./-]*\w[\w*?./-]*", text)]

    def in_full(self, path: str) -> bool:
        return PurePosixPath(path).name in self._words

    def at_all(self, path: str) -> bool:
        file = PurePosixPath(path)
        by_stem = any(file.stem == text.rpartition("/")[2] for text in self._texts)
        return self.in_full(path) or by_stem or any(map(file.match, self._patterns))


@dataclass(frozen=True)
class DataPrivacy:
    program: Mentions
    """In the statement and the programs, so a student's program is meant to read these."""
    visible: Mentions
    visible_cases: Mentions
    """In the visible cases themselves, and not in code that they may share with hidden ones."""
    hidden: Mentions
    has_hidden_tests: bool

    def is_private(self, path: str) -> bool:
        """Beside hidden tests, a file is theirs unless something visible asks for it."""
        if self.program.in_full(path):
            return False
        if self.hidden.at_all(path):
            # One table may hold the visible cases and the hidden ones.
            return path.lower().endswith(_TABLES_OF_CASES) or not self.visible_cases.in_full(path)
        suspect = self.has_hidden_tests or is_named_as_secret(path)
        return suspect and not self.visible.at_all(path)
