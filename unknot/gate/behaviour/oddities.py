"""Odd and bad versions of one value or one text: what a program's checks and handlers are for."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from unknot.gate.behaviour.fields import read_token
from unknot.gate.behaviour.randomness import LONGEST, InputRandom
from unknot.gate.behaviour.slots import SEQUENCES, items_of
from unknot.gate.behaviour.stdin import split_lines

WRONG_TOKENS = ("x", "2.5", "")
"""Where a whole number is expected."""

_ODD_TEXTS = ("", " ", "a", "Z", "7", "-3", "1.5", "a b", "?!", "_", "é", "ß", "²", "ΣΑΣ")
_ALPHABETS = ("abcxyz", "ABCXYZ", "0123456789", "aB3", " .,-_!?'")
_WRONG_VALUES: tuple[Any, ...] = (None, "x", "", "5", 2.5, 7, 0, -1, True, [], (), {})
_WRONG_ITEMS: tuple[Any, ...] = (None, "x", 2.5, -1, [], [[]])
_TOKEN = re.compile(r"[^\s,;:/]+")


def odd_text(text: str, rng: InputRandom) -> str:
    """Aimed at tests of text: its start, end, length, letter case and characters."""
    if len(_TOKEN.findall(text)) > 2 and rng.chance(0.4):
        return _recombined(text, rng)
    word = rng.choice(
        rng.constants.texts if rng.constants.texts and rng.chance(0.7) else _ODD_TEXTS
    )
    letter = rng.choice(word or " ")
    sizes = [int(n) for n in rng.constants.numbers if 0 <= n <= LONGEST] or [len(text)]
    size = max(0, rng.choice([*sizes, len(text)]) + rng.choice((0, 0, 0, 1, -1)))
    at = rng.randint(0, len(text))
    edits = (
        word,
        word + text,
        text + word,
        word + text[len(word) :],
        text[:at] + word + text[at:],
        text[:at] + letter + text[at:],
        text[:at] + letter + text[at + 1 :],
        text[:at] + text[at + 1 :],
        (text + text[-1:] * size or "a" * size)[:size],
        "".join(rng.choices(rng.choice(_ALPHABETS), k=size)),
        rng.choice((text.upper(), text.lower(), text.title(), word.swapcase())),
        rng.choice((f" {text}", f"{text} ", text.replace(" ", "  "))),
    )
    return rng.choice(edits)


def _recombined(text: str, rng: InputRandom) -> str:
    """Codes, such as `B7`, stay valid when they take each other's place, start or end."""
    for _ in range(rng.randint(1, 3)):
        old, other = rng.choices(list(_TOKEN.finditer(text)), k=2)
        new = rng.choice((other[0], other[0][:-1] + old[0][-1], old[0][:-1] + other[0][-1]))
        text = f"{text[: old.start()]}{new}{text[old.end() :]}"
    return text


def odd_number(number: float, others: list[float], rng: InputRandom) -> float:
    """Aimed at comparisons: with a constant, with another number, or with what two others make."""
    first, second = rng.choices([number, *others], k=2)
    constant = rng.choice([*rng.constants.numbers, 0])
    near = rng.choice((constant, constant, first, first + second, first - second, 0, -number))
    found = rng.choice((near, near, near + 1, near - 1, near * rng.choice((2, 10, number or 1))))
    if not abs(found) < 1e19:
        return number
    if rng.chance(0.25 if rng.constants.fractions or type(number) is float else 0):
        return round(found + rng.choice((0.5, -0.5, 0.1, -0.1, 0.01)), 3)
    return int(found) if type(number) is int else round(float(found), 3)


def odd_input(text: str, rng: InputRandom) -> str:
    """Standard input with one token or line changed, added or removed."""
    lines, tokens = split_lines(text), list(_TOKEN.finditer(text))
    if tokens and rng.chance(0.6):
        token = rng.choice(tokens)
        values = [read_token(each[0]) for each in tokens[:50]]
        numbers = [value for value in values if not isinstance(value, str) and abs(value) < 1e19]
        value = read_token(token[0])
        is_number = not isinstance(value, str) and abs(value) < 1e19 and rng.chance(0.9)
        new = odd_number(value, numbers, rng) if is_number else odd_text(token[0], rng)  # type: ignore[arg-type]
        return f"{text[: token.start()]}{new}{text[token.end() :]}"
    at = rng.randrange(len(lines) or 1)
    line = "".join(lines[at : at + 1])
    alike = [each for each in lines[:50] if len(each.split(" ")) == line.count(" ") + 1 > 2]
    if alike and rng.chance(0.5):  # the same items in another order
        items = rng.choice(alike).split(" ")
        return _joined([*lines[:at], " ".join(rng.sample(items, len(items))), *lines[at + 1 :]])
    other = odd_input(line, rng) if line.strip() and rng.chance(0.5) else odd_text(line, rng)
    other = other.removesuffix("\n")
    edits = [[other], [other], [other, line], [other, other, line], [line, line], []]
    return _joined([*lines[:at], *rng.choice(edits), *lines[at + 1 :]])


def mistyped(text: str) -> Iterator[str]:
    """Standard input with one token of another type. Its counts and lines still agree."""
    for token in _ends(list(_TOKEN.finditer(text))):
        for wrong in WRONG_TOKENS:
            if wrong or token[0] in split_lines(text):
                yield f"{text[: token.start()]}{wrong}{text[token.end() :]}"


def unusual_texts(text: str, words: Sequence[str]) -> Iterator[str]:
    """Standard input with a word replaced by each odd text, and by the program's `words`."""
    tokens = [token for token in _TOKEN.finditer(text) if isinstance(read_token(token[0]), str)]
    for word in (*_ODD_TEXTS, *words):
        for token in tokens[:1] + tokens[1:][-1:]:
            yield f"{text[: token.start()]}{word}{text[token.end() :]}"


def malformed(text: str) -> Iterator[str]:
    """Standard input that ends early, has a bad line before a good one, or has a token too many."""
    lines = split_lines(text)
    for at in _ends(list(range(len(lines)))):
        head, line, tail = lines[:at], lines[at], lines[at + 1 :]
        yield _joined(head)
        for other in ("", f"{line} {line}", line.rpartition(" ")[0]):
            yield _joined([*head, other, *tail])
        for wrong in (*WRONG_TOKENS, "-1", "0", "1000000", _TOKEN.sub("x", line)):
            yield _joined([*head, wrong, line, *tail])


def odd_value(value: Any, others: list[Any], rng: InputRandom) -> Any:
    """An argument with one part changed. `others` are the other arguments, or items, beside it."""
    if rng.chance(0.12):
        return rng.choice(_WRONG_VALUES)
    if isinstance(value, str):
        return odd_text(value, rng)
    if type(value) in (int, float) and abs(value) < 1e19:
        numbers = [one for one in others if type(one) in (int, float) and abs(one) < 1e19]
        sizes = [len(one) for one in others if isinstance(one, (*SEQUENCES, str))]
        return odd_number(value, numbers + sizes, rng)
    if not isinstance(value, (*SEQUENCES, set, dict)):
        return not value if isinstance(value, bool) else rng.choice([*others, *_WRONG_VALUES])
    alike = [items_of(one) for one in others if type(one) is type(value)]
    try:
        return type(value)(_odd_items(items_of(value), rng.choice([*alike, []]), rng))
    except (TypeError, ValueError):  # no longer a key, or a pair
        return value


def _odd_items(items: list[Any], alike: list[Any], rng: InputRandom) -> list[Any]:
    """Among the results are a part of `alike`, and a list that contains it."""
    at, end = sorted(rng.randint(0, len(items)) for _ in range(2))
    if items and rng.chance(0.6):
        at = rng.randrange(len(items))
        return [*items[:at], odd_value(items[at], items, rng), *items[at + 1 :]]
    part = alike[rng.randint(0, len(alike) // 2) :][: rng.randint(1, len(alike) + 1)]
    edits = [items[:at] + items[end:], items[:end] + items[at:], items[::-1], items[:1], []]
    return rng.choice((*edits, alike, part, items[:at] + alike + items[at:]) if alike else edits)


def with_other_words(value: Any, words: Sequence[str], rng: InputRandom) -> Any:
    """Where only some words are valid, such as the names of months, random text never gets far."""
    if isinstance(value, SEQUENCES):
        return type(value)(with_other_words(item, words, rng) for item in value)
    if not isinstance(value, str) or rng.chance(0.4):
        return value
    own = rng.constants.texts
    return rng.choice(own if value in own and rng.chance(0.5) else words)


def words_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value if isinstance(value, SEQUENCES) else ():
        yield from words_in(item)


def wrong_values(value: Any, words: Sequence[str]) -> Iterator[Any]:
    """Values of other types in its place, and in that of its last item. For text, odd texts."""
    if isinstance(value, str):
        yield from (*_ODD_TEXTS, *words)
    yield from (wrong for wrong in _WRONG_VALUES if repr(wrong) != repr(value))
    if isinstance(value, SEQUENCES) and value:
        yield (tuple if isinstance(value, list) else list)(value)
        yield from (type(value)([*value[:-1], wrong]) for wrong in _WRONG_ITEMS)


def _ends(items: list[Any]) -> list[Any]:
    return items if len(items) <= 6 else [*items[:4], *items[-2:]]


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
