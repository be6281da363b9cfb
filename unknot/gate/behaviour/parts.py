"""An input of several parts: code or standard input, with arguments and files to read.

It is still one text, so numbers are steered and inputs are shrunk in every part alike.
"""

import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from unknot.course.assignment import File
from unknot.gate.behaviour.randomness import InputRandom
from unknot.gate.behaviour.shape import Fit, Shape
from unknot.gate.behaviour.stdin import split_lines

BETWEEN = "\0"


@dataclass(frozen=True)
class Frame:
    """The parts that come before the main one, in this order."""

    stdin: bool = False
    args: bool = False
    """One a line."""
    varied: tuple[str, ...] = ()
    """The paths of files."""
    fixed: tuple[File, ...] = ()

    @property
    def size(self) -> int:
        return self.stdin + self.args + len(self.varied)

    def split(self, text: str) -> list[str]:
        return text.split(BETWEEN, self.size)

    def unpack(self, text: str) -> tuple[str, str, list[str], dict[str, bytes]]:
        """The main part, standard input, the arguments and the files."""
        *parts, main = self.split(text)
        stdin = parts.pop(0) if self.stdin else ""
        args = split_lines(parts.pop(0)) if self.args else []
        files = {path: part.encode() for path, part in zip(self.varied, parts, strict=True)}
        return main, stdin, args, {file.path: file.data for file in self.fixed} | files

    def described(self, text: str) -> dict[str, str]:
        _, stdin, args, files = self.unpack(text)
        parts = {"arguments": shlex.join(args)} if self.args else {}
        parts |= {"standard input": stdin} if self.stdin else {}
        return parts | {f"file {path}": files[path].decode() for path in self.varied}


class PartsShape:
    def __init__(
        self,
        frame: Frame,
        shapes: Sequence[Shape],
        rows: Sequence[Sequence[str]],
        names: Collection[str],
    ) -> None:
        """A line that is one of the `names` of files stays as it is."""
        self._frame, self._shapes, self._rows, self._names = frame, shapes, rows, names

    def make(self, rng: InputRandom) -> str:
        """Some parts are new and the others a test's own, so that they still suit each other."""
        parts = list(rng.choice(self._rows))
        places = [at for at in range(len(parts)) if any(row[at] for row in self._rows)] or [0]
        certain = rng.choice(places)
        for at in places:
            if at == certain or rng.chance(0.4):
                parts[at] = self._keeping_names(parts[at], self._shapes[at].make(rng))
        return BETWEEN.join(part.replace(BETWEEN, "") for part in parts)

    def _keeping_names(self, old: str, new: str) -> str:
        lines = new.split("\n")
        for at, line in enumerate(old.split("\n")[: len(lines)]):
            if line in self._names:
                lines[at] = line
        return "\n".join(lines)

    def fit(self, text: str) -> Fit:
        return min(
            Fit.USUAL if any(part == row[at] for row in self._rows) else self._shapes[at].fit(part)
            for at, part in enumerate(self._frame.split(text))
        )

    def shorter(self, text: str) -> Iterator[str]:
        parts = self._frame.split(text)
        for at, shape in enumerate(self._shapes):
            for less in shape.shorter(parts[at]):
                yield BETWEEN.join([*parts[:at], less, *parts[at + 1 :]])
