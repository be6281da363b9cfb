"""The shape of standard input: rows, rows repeated by a count, and rows up to a sentinel."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unknot.gate.behaviour.fields import Field
from unknot.gate.behaviour.randomness import InputRandom
from unknot.gate.behaviour.rows import Counts, Fields, Items, Row
from unknot.gate.behaviour.shape import Fit


@dataclass(frozen=True)
class Repeat:
    count: Field
    body: Sequence["Block"]
    distinct: bool
    cost: float

    def write(self, rng: InputRandom, counts: Counts) -> list[str]:
        records: list[list[str]] = []
        for _ in range(counts[self.count]):
            tries = (_write(self.body, rng, counts) for _ in range(20 if self.distinct else 0))
            fresh = next((record for record in tries if record not in records), None)
            records.append(fresh or _write(self.body, rng, counts))
        return [line for record in records for line in record]

    def read(self, lines: list[str], counts: Counts) -> Fit:
        count = counts[self.count]
        if not 0 <= count <= len(lines):
            return Fit.BROKEN
        repeats = self.distinct and len(set(lines[len(lines) - count :])) < count
        fit = _read([*self.body] * count, lines, counts)
        return min(fit, Fit.UNUSUAL) if repeats else fit


@dataclass(frozen=True)
class OpenRepeat:
    """Records to the end of the input, or up to one of the tests' last lines."""

    body: Sequence["Block"]
    endings: tuple[str, ...]
    least: int
    cost: float

    def write(self, rng: InputRandom, counts: Counts) -> list[str]:
        size = min(rng.size(0 if rng.unbounded else self.least, 4), 12)
        lines = [line for _ in range(size) for line in _write(self.body, rng, counts)]
        return [*lines, rng.choice(self.endings)] if self.endings else lines

    def read(self, lines: list[str], counts: Counts) -> Fit:
        if self.endings and lines.pop(0) not in self.endings:
            return Fit.BROKEN
        fit = Fit.USUAL if len(lines) >= self.least else Fit.UNUSUAL
        while lines and fit:
            early = lines[-1] in self.endings
            fit = Fit.BROKEN if early else min(fit, _read(self.body, lines, counts))
        return fit


Block = Row | Repeat | OpenRepeat


def _write(blocks: Sequence[Block], rng: InputRandom, counts: Counts) -> list[str]:
    return [line for block in blocks for line in block.write(rng, counts)]


def _read(blocks: Sequence[Block], lines: list[str], counts: Counts) -> Fit:
    """Takes from the end of `lines`, which holds the input's lines last to first."""
    fit = Fit.USUAL
    for block in blocks:
        if not (fit := min(fit, block.read(lines, counts))):
            break
    return fit


def _walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Repeat | OpenRepeat):
            yield from _walk(block.body)


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _join(lines: Sequence[str]) -> str:
    return "".join(line + "\n" for line in lines)


class StdinShape:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        every = list(_walk(blocks))
        sizes = {block.count for block in every if isinstance(block, Repeat)}
        sizes |= {block.length for block in every if isinstance(block, Items) and block.length}
        for block in every:
            if isinstance(block, Fields):
                block.sizes = sizes.intersection(block.fields)

    def make(self, rng: InputRandom) -> str:
        return _join(_write(self.blocks, rng, {}))

    def fit(self, text: str) -> Fit:
        lines = split_lines(text)[::-1]
        try:
            fit = _read(self.blocks, lines, {})
        except IndexError:
            return Fit.BROKEN
        return Fit.BROKEN if lines else fit

    def shorter(self, text: str) -> Iterator[str]:
        for less in _without_parts(split_lines(text)):
            yield less
            for count in list(re.finditer(r"\b[1-9][0-9]{0,2}\b", less))[:3]:
                yield f"{less[: count.start()]}{int(count[0]) - 1}{less[count.end() :]}"


def _without_parts(lines: list[str]) -> Iterator[str]:
    for at, line in enumerate(lines[:15]):
        yield from (_join(lines[:at] + lines[at + span :]) for span in (1, 2))
        parts = line.split(" ") if " " in line else list(line)
        for gone in range(min(len(parts), 12) if len(parts) > 1 else 0):
            less = (" " if " " in line else "").join(parts[:gone] + parts[gone + 1 :])
            yield _join([*lines[:at], less, *lines[at + 1 :]])
