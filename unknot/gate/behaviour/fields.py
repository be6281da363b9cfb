"""A field is one place in the input. It learns from the values that the tests put there."""

import math
import re
import string
from collections.abc import Sequence
from typing import Any

from unknot.gate.behaviour.randomness import InputRandom, ValueRange

ENOUGH_TESTS = 5
"""From this many tests on, what none of them does (a negative, a capital) counts as unusual."""

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,1999}")
_DECIMAL = re.compile(r"-?[0-9]{1,30}\.[0-9]{1,30}")
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_EXTREMES = (2**31 - 1, 2**31, 10**9, 10**9 + 7, 2**53 + 1, 10**18 + 3)


def read_token(token: str) -> int | float | str:
    if _INTEGER.fullmatch(token):
        return int(token)
    return float(token) if _DECIMAL.fullmatch(token) else token


class Numbers:
    def __init__(self, seen: Sequence[Any], settled: bool) -> None:
        self.seen = seen
        self.low, self.high = math.floor(min(seen)), math.ceil(max(seen))
        self.least: float = -math.inf
        self.most: float = math.inf
        if settled:
            self._settle()

    def _settle(self) -> None:
        span = self.high - self.low + 1
        if span > 1 and len(self.seen) >= 4 * span:  # such as a die's faces: the tests show all
            self.least, self.most = self.low, self.high
            return
        self.most = max(100 * self.high, -100 * self.low, 10**5)
        self.least = -self.most
        if self.low >= 0:
            # Tests that come near zero again and again, and never use it, avoid it on purpose.
            self.least = int(self.low > 0 and sum(1 / v for v in self.seen if v < 10**9) >= 1.5)
        if 1 < self.low < 10 and sum(value < 2 * self.low - 1 for value in self.seen) >= 6:
            self.least = self.low  # as many would have fallen below it, were that allowed

    def usual(self, value: float) -> bool:
        return self.least <= value <= self.most

    def draw(self, rng: InputRandom, kind: type) -> Any:
        for _ in range(4):
            value = self._whole(rng) if kind is int else self._fraction(rng)
            if rng.unbounded or self.usual(value):
                return value
        return kind(rng.randint(self.low, self.high))

    def _fraction(self, rng: InputRandom) -> float:
        if rng.chance(0.2):
            return float(rng.choice([*rng.constants.numbers, *rng.drawn[float], 0.0]))
        if len(rng.drawn[float]) > 1 and rng.chance(0.3):  # a tie, but for rounding
            return round(sum(rng.sample(rng.drawn[float], 2)), 3) + 0.0
        if rng.values is ValueRange.TINY and rng.chance(0.7):
            return rng.randint(1, 9) / 10
        part = rng.choice((0, 0.5, 0.25, 0.1, 0.99, round(rng.random(), 3)))
        return round(max(-(10**12), min(self._whole(rng), 10**12)) + part, 3) + 0.0

    def _whole(self, rng: InputRandom) -> int:
        if rng.drawn[int] and rng.chance(rng.reuse):
            return int(rng.choice(rng.drawn[int])) + rng.choice((0, 0, 0, 1, -1))
        if rng.constants.numbers and rng.chance(0.15):
            constant = int(rng.choice(rng.constants.numbers))
            return constant * rng.choice((1, 1, 1, 1, -1, 2)) + rng.choice((0, 0, 1, -1))
        return self._in_range(rng)

    def _in_range(self, rng: InputRandom) -> int:
        digits = len(str(max(self.high, -self.low)))
        sign = -1 if rng.chance(0.4 if self.low < 0 else 0.1) else 1
        match rng.values:
            case ValueRange.TINY:
                return sign * rng.randint(0, 3)
            case ValueRange.SMALL:
                return sign * rng.randint(0, 12)
            case ValueRange.NEGATIVE:
                return -rng.randint(1, rng.choice((5, 20, 10**digits)))
            case ValueRange.EDGE:
                round_ = sign * 10 ** rng.randint(1, digits)
                near = rng.choice((self.low, self.high, round_, 0, int(rng.choice(self.seen))))
                return near + rng.choice((0, 0, 0, 1, -1))
            case ValueRange.LARGE:
                return sign * rng.randint(0, 10 ** rng.randint(2, digits + 2))
            case ValueRange.EXTREME if rng.chance(0.6):
                return sign * rng.choice(_EXTREMES)
        return rng.randint(self.low, self.high)


class Texts:
    def __init__(self, seen: Sequence[str], settled: bool, never: str) -> None:
        """`never` holds characters that would break the input's layout."""
        self.seen = seen
        self._never = never
        self._known = sorted(set(seen))
        used = set("".join(seen))
        classes = [chars for chars in _CLASSES if used & set(chars)]
        self._alphabet = "".join(sorted(used.union(*classes))) or "ab"
        self._allowed = set(self._alphabet)
        self._settled = settled
        self._choices = settled and len(seen) >= 3 * len(self._known)
        self._longest = max(map(len, seen))

    def usual(self, text: str) -> bool:
        if self._choices or text in self._known:
            return text in self._known
        if not self._settled:
            return True
        return bool(text) and text == " ".join(text.split()) and set(text) <= self._allowed

    def draw(self, rng: InputRandom) -> str:
        for _ in range(0 if self._choices and not rng.unbounded else 4):
            text = self._any(rng)
            fits = not self._never or (text == text.strip() and not set(text) & set(self._never))
            if fits and (text or " " not in self._never) and (rng.unbounded or self.usual(text)):
                return text
        return rng.choice(self._known)

    def _any(self, rng: InputRandom) -> str:
        if rng.drawn[str] and rng.chance(rng.reuse + 0.1):
            base: str = rng.choice(rng.drawn[str])
        elif rng.constants.texts and rng.chance(0.15):
            base = rng.choice(rng.constants.texts)
        elif rng.chance(0.45):
            base = rng.choice(self._known)
        else:
            letters = rng.choices(self._letters(rng), k=2 if rng.values is ValueRange.TINY else 8)
            return "".join(rng.choices(letters, k=rng.size(0, self._longest)))
        return base if rng.chance(0.5) else self._edit(base[:200], rng)

    def _letters(self, rng: InputRandom) -> str:
        if rng.values is ValueRange.EDGE:
            return "azAZ09@[`{ .,-_'é"
        space = " " * (len(self._alphabet) // 5) if " " in self._allowed else ""
        constants = "".join(rng.constants.texts)[:30] if rng.chance(0.2) else ""
        return self._alphabet + space + constants

    def _edit(self, text: str, rng: InputRandom) -> str:
        start = rng.randint(0, len(text))
        end = rng.randint(start, len(text))
        letter = rng.choice(self._letters(rng))
        edits = (
            text[start:end],
            text[:start] + text[end:],
            text[start:] + text[:start],
            (text + text)[start : start + end + 1],
            text[:start] + letter + text[start:],
            text[:start] + letter + text[start + 1 :],
            text[:end] + text[start:],
            text[:start] + " " + text[start:],
            text + text[::-1],
            text[::-1],
            text.swapcase(),
            text.capitalize(),
        )
        return rng.choice(edits)


class Field:
    """Numbers, text and other constants, in the proportions that the tests have them."""

    def __init__(self, seen: Sequence[Any], settled: bool, never: str = "") -> None:
        self.seen = seen
        numbers = [v for v in seen if type(v) is int or (type(v) is float and math.isfinite(v))]
        texts = [value for value in seen if type(value) is str]
        self._numerals = bool(texts) and all(_INTEGER.fullmatch(text) for text in texts)
        numbers += map(int, texts) if self._numerals else ()
        self._numbers = Numbers(numbers, settled) if numbers else None
        self._texts = Texts(texts, settled, never) if texts and not self._numerals else None
        self._kinds = {type(value) for value in seen}

    def fits(self, value: object) -> bool:
        return type(value) in self._kinds

    def usual(self, value: Any) -> bool:
        if type(value) is str:
            return self._texts is None or self._texts.usual(value)
        return self._numbers is None or type(value) is not int or self._numbers.usual(value)

    def draw(self, rng: InputRandom) -> Any:
        value = rng.choice(self.seen)
        kind = type(value)
        if kind is str and self._texts:
            value = self._texts.draw(rng)
        elif kind is str and self._numbers:
            value = str(abs(self._numbers.draw(rng, int)))
            rng.drawn[int].append(int(value))
        elif kind in (int, float) and self._numbers:
            value = self._numbers.draw(rng, kind)
        elif kind is bool:
            value = rng.chance(0.5)
        rng.drawn.get(kind, []).append(value)
        return value
