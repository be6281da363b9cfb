"""One kind of line in standard input: fixed fields, a list, commands, or free text."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from unknot.gate.behaviour.fields import Field, read_token
from unknot.gate.behaviour.order import SortOrder, kept_distinct
from unknot.gate.behaviour.randomness import InputRandom
from unknot.gate.behaviour.shape import Fit

Counts = dict[Field, int]
"""The whole numbers read or written so far, which later lines may take their length from."""

_SEPARATORS = (", ", ",", ":", "/", ";")


def _separator(lines: Sequence[str]) -> str:
    for separator in _SEPARATORS:
        tokens = [token for line in lines for token in line.strip().split(separator)]
        plain = not any(" " in token for token in tokens)
        if len(tokens) > len(lines) and plain and any(token.isdigit() for token in tokens):
            return separator
    return " "


def _split(line: str, separator: str) -> list[Any]:
    tokens = line.split() if separator == " " or not line.strip() else line.strip().split(separator)
    return [read_token(token) for token in tokens]


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _fit(fields: Sequence[Field], values: Sequence[Any]) -> Fit:
    if len(fields) != len(values) or not all(map(Field.fits, fields, values)):
        return Fit.BROKEN
    return Fit.USUAL if all(map(Field.usual, fields, values)) else Fit.UNUSUAL


class Fields:
    """Always the same number of values, as in `3 4` or `S 12`."""

    def __init__(self, rows: Sequence[list[Any]], separator: str, settled: bool) -> None:
        self.separator = separator
        columns = list(zip(*rows, strict=True))
        self.fields = [Field(column, settled, never=" " + separator) for column in columns]
        self.sizes: set[Field] = set()
        """Those of the fields that give a length."""
        mixed = any(len(set(map(_is_text, column))) > 1 for column in columns)
        self.cost = 3.0 * len(rows) if mixed else 0.0
        self._settled = settled
        self._distinct = len(columns) > 2 and kept_distinct(rows)
        self._order = SortOrder.of(rows) if len(columns) > 2 and not mixed else SortOrder()
        whole = [at for at, column in enumerate(columns) if set(map(type, column)) == {int}]
        self._rising = [
            (a, b)
            for a, b in combinations(whole if settled and len(columns) <= 4 else (), 2)
            if all(row[a] <= row[b] for row in rows) and _overlap(columns[a], columns[b])
        ]

    def write(self, rng: InputRandom, counts: Counts) -> list[str]:
        values = self._order.arrange([self._draw(field, rng) for field in self.fields])
        for a, b in () if rng.unbounded or self.sizes else self._rising:
            values[a], values[b] = sorted((values[a], values[b]))
        counts.update(zip(self.fields, values, strict=True))
        return [self.separator.join(map(str, values))]

    def read(self, lines: list[str], counts: Counts) -> Fit:
        values = _split(lines.pop(), self.separator)
        counts.update(zip(self.fields, values, strict=False))
        fit = _fit(self.fields, values) if self._order.holds(values) else Fit.BROKEN
        if fit is not Fit.USUAL:
            return fit
        odd = (
            any(values[a] > values[b] for a, b in self._rising)
            or any(counts[field] < self._least(field) for field in self.sizes)
            or (self._distinct and len(set(values)) < len(values))
        )
        return Fit.UNUSUAL if odd else fit

    def _least(self, field: Field) -> int:
        return int(min(*field.seen, self._settled))

    def _draw(self, field: Field, rng: InputRandom) -> Any:
        if field not in self.sizes:
            return field.draw(rng)
        size = rng.size(0 if rng.unbounded else self._least(field), max(field.seen))
        return size if len(self.sizes) == 1 else min(size, 8)


def _overlap(first: Sequence[int], second: Sequence[int]) -> bool:
    """Columns of different scales are in order by chance, and so are a few rows."""
    return max(first) > min(second) and len(set(zip(first, second, strict=True))) >= 6


class Items:
    """A list, whose length is free, or an earlier number, or the line's own first value."""

    def __init__(
        self, rows: Sequence[list[Any]], separator: str, settled: bool, length: Field | None
    ) -> None:
        self.separator = separator
        self.length = length
        self._led = length is None and all(row and row[0] == len(row) - 1 for row in rows)
        rows = [row[self._led :] for row in rows]
        self._item = Field([v for row in rows for v in row] or [1], settled, " " + separator)
        self._order = SortOrder.of(rows)
        self._least = min(*map(len, rows), int(settled))
        self._longest = max(map(len, rows))
        mixed = len(set(map(_is_text, self._item.seen))) > 1
        self.cost = len(rows) * (3.0 if mixed else -0.1 if length or self._led else 1.0)

    def write(self, rng: InputRandom, counts: Counts) -> list[str]:
        size = counts[self.length] if self.length else rng.size(self._least, self._longest)
        values = self._order.arrange([self._item.draw(rng) for _ in range(size)])
        return [self.separator.join(map(str, [size, *values] if self._led else values))]

    def read(self, lines: list[str], counts: Counts) -> Fit:
        values = _split(lines.pop(), self.separator)
        size = values.pop(0) if self._led else counts[self.length] if self.length else len(values)
        if size != len(values) or not self._order.holds(values):
            return Fit.BROKEN
        fit = _fit([self._item] * len(values), values)
        return min(fit, Fit.UNUSUAL) if len(values) < self._least else fit


class Commands:
    """Lines whose first word decides the rest, as in `push 3` and `pop`."""

    def __init__(self, groups: Mapping[str, list[list[Any]]], settled: bool) -> None:
        self._kinds = {
            word: Fields([row[1:] for row in rows], " ", settled) for word, rows in groups.items()
        }
        self.cost = sum(0.5 * len(rows) + self._kinds[word].cost for word, rows in groups.items())

    def write(self, rng: InputRandom, counts: Counts) -> list[str]:
        word = rng.choice(list(self._kinds))
        return [" ".join([word, *self._kinds[word].write(rng, counts)]).strip()]

    def read(self, lines: list[str], counts: Counts) -> Fit:
        word, _, rest = lines.pop().partition(" ")
        return self._kinds[word].read([rest], counts) if word in self._kinds else Fit.BROKEN


class Text:
    def __init__(self, lines: Sequence[str], settled: bool) -> None:
        self._field = Field(lines, settled, never="\n")
        self.cost = sum(1.2 if _is_text(read_token(line)) else 3.0 for line in lines)

    def write(self, rng: InputRandom, counts: Counts) -> list[str]:
        return [self._field.draw(rng)]

    def read(self, lines: list[str], counts: Counts) -> Fit:
        return _fit([self._field], [lines.pop()])


Row = Fields | Items | Commands | Text


def learn_row(lines: Sequence[str], known: Mapping[Field, list[int]], settled: bool) -> Row:
    """`known` gives, for each of these lines, the whole numbers that came before it."""
    separator = _separator(lines)
    rows = [_split(line, separator) for line in lines]
    widths = [len(row) for row in rows]
    for field, values in reversed(list(known.items())):
        if values == widths and max(widths) > 1:
            return Items(rows, separator, settled, field)
    wordy = [all(map(_is_text, row)) for row in rows]
    if len(set(widths)) == 1 and (settled or widths[0] < 2 or not all(wordy)):
        return Fields(rows, separator, settled)
    if not any(_is_text(value) for row in rows for value in row):
        return Items(rows, separator, settled, None)
    groups = _by_first_word(rows) if separator == " " and not all(wordy) else None
    return Commands(groups, settled) if groups else Text(lines, settled)


def _by_first_word(rows: Sequence[list[Any]]) -> dict[str, list[list[Any]]] | None:
    groups: dict[str, list[list[Any]]] = {}
    for row in rows:
        if not row or not _is_text(row[0]):
            return None
        groups.setdefault(row[0], []).append(row)
    regular = all(len(set(map(len, group))) == 1 for group in groups.values())
    return groups if regular and len(groups) < len(rows) else None
