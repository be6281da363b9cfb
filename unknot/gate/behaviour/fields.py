"""A field is one place in the input. It learns from the values that the tests put there."""

import math
import re
import string
from collections.abc import Sequence
from typing import Any

from unknot.gate.behaviour.dice import Dice, Mood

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

    def draw(self, dice: Dice, kind: type) -> Any:
        for _ in range(4):
            value = self._whole(dice) if kind is int else self._fraction(dice)
            if dice.wild or self.usual(value):
                return value
        return kind(dice.randint(self.low, self.high))

    def _fraction(self, dice: Dice) -> float:
        if dice.chance(0.2):
            return float(dice.choice([*dice.constants.numbers, *dice.drawn[float], 0.0]))
        part = dice.choice((0, 0.5, 0.25, 0.1, 0.99, round(dice.random(), 3)))
        return round(max(-(10**12), min(self._whole(dice), 10**12)) + part, 3) + 0.0

    def _whole(self, dice: Dice) -> int:
        if dice.drawn[int] and dice.chance(dice.echo):
            return int(dice.choice(dice.drawn[int])) + dice.choice((0, 0, 0, 1, -1))
        if dice.constants.numbers and dice.chance(0.15):
            constant = int(dice.choice(dice.constants.numbers))
            return constant * dice.choice((1, 1, 1, 1, -1, 2)) + dice.choice((0, 0, 1, -1))
        return self._in_mood(dice)

    def _in_mood(self, dice: Dice) -> int:
        digits = len(str(max(self.high, -self.low)))
        sign = -1 if dice.chance(0.4 if self.low < 0 else 0.1) else 1
        match dice.mood:
            case Mood.TINY:
                return sign * dice.randint(0, 3)
            case Mood.SMALL:
                return sign * dice.randint(0, 12)
            case Mood.NEGATIVE:
                return -dice.randint(1, dice.choice((5, 20, 10**digits)))
            case Mood.EDGE:
                round_ = sign * 10 ** dice.randint(1, digits)
                near = dice.choice((self.low, self.high, round_, 0, int(dice.choice(self.seen))))
                return near + dice.choice((0, 0, 0, 1, -1))
            case Mood.LARGE:
                return sign * dice.randint(0, 10 ** dice.randint(2, digits + 2))
            case Mood.EXTREME if dice.chance(0.6):
                return sign * dice.choice(_EXTREMES)
        return dice.randint(self.low, self.high)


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

    def draw(self, dice: Dice) -> str:
        for _ in range(0 if self._choices and not dice.wild else 4):
            text = self._any(dice)
            fits = not self._never or (text == text.strip() and not set(text) & set(self._never))
            if fits and (text or " " not in self._never) and (dice.wild or self.usual(text)):
                return text
        return dice.choice(self._known)

    def _any(self, dice: Dice) -> str:
        if dice.drawn[str] and dice.chance(dice.echo + 0.1):
            base: str = dice.choice(dice.drawn[str])
        elif dice.constants.texts and dice.chance(0.15):
            base = dice.choice(dice.constants.texts)
        elif dice.chance(0.45):
            base = dice.choice(self._known)
        else:
            letters = dice.choices(self._letters(dice), k=2 if dice.mood is Mood.TINY else 8)
            return "".join(dice.choices(letters, k=dice.size(0, self._longest)))
        return base if dice.chance(0.5) else self._edit(base[:200], dice)

    def _letters(self, dice: Dice) -> str:
        if dice.mood is Mood.EDGE:
            return "azAZ09@[`{ .,-_'é"
        space = " " * (len(self._alphabet) // 5) * (" " in self._allowed)
        return self._alphabet + space + "".join(dice.constants.texts)[:30] * dice.chance(0.2)

    def _edit(self, text: str, dice: Dice) -> str:
        start = dice.randint(0, len(text))
        end = dice.randint(start, len(text))
        letter = dice.choice(self._letters(dice))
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
        return dice.choice(edits)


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

    def draw(self, dice: Dice) -> Any:
        value = dice.choice(self.seen)
        kind = type(value)
        if kind is str and self._texts:
            value = self._texts.draw(dice)
        elif kind is str and self._numbers:
            value = str(abs(self._numbers.draw(dice, int)))
            dice.drawn[int].append(int(value))
        elif kind in (int, float) and self._numbers:
            value = self._numbers.draw(dice, kind)
        elif kind is bool:
            value = dice.chance(0.5)
        dice.drawn.get(kind, []).append(value)
        return value
