"""The slips that beginners make in one line, and the ways to mend each."""

import keyword
import re
import unicodedata
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from unknot.repair.text.tokens import CLOSERS, OPENERS, TOKEN, UNQUOTED, is_string, spans, words

Move = tuple[float, str]
"""A cost and a new line. What is likelier to be meant costs less."""

HEADERS = frozenset(
    {"if", "elif", "else", "for", "while", "def", "class", "try", "except", "finally", "with"}
)
_TYPOGRAPHIC = str.maketrans(
    dict.fromkeys("“”„«»″", '"')
    | dict.fromkeys("‘’‚´′`", "'")
    | dict.fromkeys("–—−‐", "-")
    | dict.fromkeys("\u200b\u200c\u200d\ufeff\0", "")
    | {"×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "²": "**2", "³": "**3"}
)
_KEYWORD = rf"(?i:{'|'.join(keyword.kwlist)})\b"
_TERM = r"[\w.]+(?:\([^()]*\)|\[[^][]*\])*"
# Each is tried on the line with its strings hidden: everywhere at once, and at each place alone.
_KNOWN_ERRORS = [
    (re.compile(pattern), new)
    for pattern, new in (
        (r"=\s*>|>\s+=", ">="),
        (r"=\s*<|<\s+=", "<="),
        (r"<>|=\s*!|!==|!\s+=|\bnot\s*==?|=/=", "!="),
        (r"===|=\s+=", "=="),
        (r"([-+*/])\s+=", r"\1="),
        (r"\s*(&&|\bAND\b|\bAnd\b)\s*", " and "),
        (r"\s*(\|\||\bOR\b|\bOr\b)\s*", " or "),
        (r"!(?!=)\s*", "not "),
        (r"\s*([-+])\1;?$", r" \1= 1"),
        (r"^(else\s*if|els?e?if|elf)\b", "elif"),
        (r"^else\b(?=\s*[^\s:])", "elif"),
        (r"^else\b[^:]+:?$|^elif\s*:?$", "else:"),
        (r"^for\b(?!.*\bin\b)", "if"),
        (r"^for\b(?!.*\bin\b)", "while"),
        (r"^for\s*\((.*\bin\b.*)\)\s*:?$", r"for \1:"),
        (r"^(for\s+\w+)\s*=\s*", r"\1 in "),
        (r"\[\s*for\s+(\w+)", r"[\1 for \1"),
        (r"\s*(;|\{|\bthen|\bdo)$", ":"),
        (r"^print\b\s*(.*?)\s*,$", r'print(\1, end=" ")'),
        (r"^print\b\s*(.+)$", r"print(\1)"),
        (rf"\b(int|str|float|len|input|range|list|abs|sum|max|min)\s+({_TERM})", r"\1(\2)"),
        (r"^(int|float|str|list)\((\w+)\)\s*=\s*(.+)$", r"\2 = \1(\3)"),
        (r"^(\w+\s*=[^=]+?)\s+and\s+(?=\w+\s*=[^=])", r"\1; "),
        (r"(?<=[(,])(\s*)([^\w\s(),\ue000]+)(?=\s*[,)])", r'\1"\2"'),
        (r"^(except\s+[\w.]+)\s*,\s*", r"\1 as "),
        (r"^(def\s+\w+)\s*:?$", r"\1():"),
        (r"^(function\s+)?(?=\w+\s*\(.*\)\s*:$)", "def "),
        (r"^(>>>|\.\.\.)\s*", ""),
        (r"^(int|float|str|var|let)\s+(?=\w+\s*=)", ""),
        (r"(?<![\w.])0+(?=\d)", ""),
        (r"(?<![\w.])(\d+)(?=[^\W\d_])", r"\1*"),
        (r"\.(?=\s*[\[(])", ""),
        (r"^([^=]*[-+*/(][^=]*?)\s*=\s*(\w+)$", r"\2 = \1"),
        (r"\s*,\s*(?=\w+\s*=[^=])", "; "),
        (r"(?<=\))\s*(?=print\b|\w+\s*=[^=])", "; "),
        (rf"^(?!{_KEYWORD})(\w+) (?!{_KEYWORD})(\w+)(?=\s*=)", r"\1_\2"),
        (r"=\s*([^=(\[].*\bfor\b.*\bin\b.*)$", r"= [\1]"),
        (r"\b(and|or)\s+(?=[<>]|[=!]=)", r"\1 \\LEFT "),
    )
]
_INSERTED = {",": 1.2, "+": 1.25, ":": 1.5, "*": 1.6, "==": 1.6, "=": 1.6, " in ": 1.6, ".": 1.8}
_PARTNER = dict(zip(OPENERS + CLOSERS, CLOSERS + OPENERS, strict=True))
_MOST_PLACES = 60
_HIDDEN = re.compile("\ue000(\\d+)\ue001")


def moves(text: str, fault: int) -> Iterator[Move]:
    """`fault` says how far from the end of the line Python reports the error."""
    yield from _characters(text)
    yield from _known_errors(text)
    if has_lone_quote(text):
        yield from _quotes(text)
        return
    yield from _keywords(text)
    near = sorted(spans(text), key=lambda token: abs(len(text) - fault - token.start()))
    yield from _brackets(text, near[:_MOST_PLACES])
    yield from _tokens(text, near[:_MOST_PLACES])


def has_lone_quote(text: str) -> bool:
    return "'" in words(text) or '"' in words(text)


def unmatched(text: str) -> list[str]:
    """The brackets that have no partner."""
    found: list[str] = []
    for word in words(text):
        if word in CLOSERS and found[-1:] == [_PARTNER[word]]:
            found.pop()
        elif word in _PARTNER:
            found.append(word)
    return found


def lacks_colon(text: str) -> bool:
    return bool(words(text)) and words(text)[0] in HEADERS and not text.endswith(":")


def _characters(text: str) -> Iterator[Move]:
    def plain(part: str) -> str:
        return unicodedata.normalize("NFKC", part.translate(_TYPOGRAPHIC))

    yield 0.5, TOKEN.sub(lambda token: token[0] if is_string(token[0]) else plain(token[0]), text)
    yield 0.6, plain(text)
    quotes = re.sub("[“”‘’]", lambda mark: plain(mark[0]), text)
    yield 0.4, quotes


def _known_errors(text: str) -> Iterator[Move]:
    strings: list[str] = []

    def hide(token: re.Match[str]) -> str:
        strings.append(token[0])
        return f"\ue000{len(strings) - 1}\ue001" if is_string(token[0]) else token[0]

    bare = TOKEN.sub(hide, text.replace("\ue000", ""))
    left = re.search(r"([\w.\[\]]+)\s*(?:[<>]|[=!]=)", bare)
    for cost, new in _rewritten(bare):
        new = new.replace("\\LEFT", left[1] if left else "")
        yield cost, _HIDDEN.sub(lambda found: strings[int(found[1])], new)
    if re.match(r"(\w+\s*=\s*)?(print|input)\s*\([^'\"]*\)$", text):
        yield 1.4, text.replace("(", '("', 1)[:-1] + '")'


def _rewritten(bare: str) -> Iterator[Move]:
    if lacks_colon(bare):
        yield 0.8, bare + ":"
    errors = _KNOWN_ERRORS
    if re.search(r"\b(if|elif|while|return|assert)\b", bare):
        errors = [(re.compile(r"(?<![=!<>+\-*/%:])=(?![=<>!])"), "=="), *errors]
    for pattern, new in errors:
        places = list(pattern.finditer(bare))[:8]
        if places:
            yield 0.9, pattern.sub(new, bare)
        for found in places if len(places) > 1 else ():
            yield 1, bare[: found.start()] + found.expand(new) + bare[found.end() :]


def _keywords(text: str) -> Iterator[Move]:
    for token in spans(text)[:_MOST_PLACES]:
        word = token[0]
        for meant in (*keyword.kwlist, "print") if word.isalpha() else ():
            slip = OSA.distance(word.lower(), meant, score_cutoff=1)
            if word != meant and slip <= (len(word) > 2 and not keyword.iskeyword(word)):
                yield 1 + slip / 10, text[: token.start()] + meant + text[token.end() :]
            elif not token.start() and meant in HEADERS and word.startswith(meant):
                yield 1.3, f"{meant} {text[len(meant) :]}"
        if keyword.iskeyword(word) and word not in ("if", "else", "for", "in", "and", "or", "not"):
            yield 2, text[: token.end()] + "_" + text[token.end() :]


def _quotes(text: str) -> Iterator[Move]:
    tokens = list(UNQUOTED.finditer(text))[: 2 * _MOST_PLACES]
    for token in tokens:
        start, end = token.span()
        for quote in (mark for mark in "\"'" if mark in text):
            yield 1 if text[start - 1 : start] in "(,+= " else 1.3, _put(text, start, quote)
            yield 1 if text[end : end + 1] in "),+" else 1.3, _put(text, end, quote)
            if re.match(r"\.format\(|\s*%\s*\(", text[end:]):
                yield 0.7, _put(text, end, quote)
        if token[0] in "\"'":
            yield 0.9, _put(text, start, "\"'".replace(token[0], ""), end)
            yield 1.3, _put(text, start, "", end)
            yield 1.1 if re.match(r"\w.\w", text[start - 1 :]) else 2, _put(text, start, "\\")
        elif token[0] == "\\":
            yield from ((0.9, _put(text, start, "\\")), (1, _put(text, start, "", end)))


def _brackets(text: str, tokens: list[re.Match[str]]) -> Iterator[Move]:
    lone = unmatched(text)
    end = len(text.removesuffix(":").rstrip())
    if lone and lone[-1] in OPENERS:
        yield 0.9, _put(text, end, _PARTNER[lone[-1]])
    for bracket in dict.fromkeys(lone):
        partner = _PARTNER[bracket]
        for token in tokens:
            word, (start, stop) = token[0], token.span()
            yield 1.1, _put(text, stop if partner in CLOSERS else start, partner)
            if word == bracket:
                yield 1 if bracket in CLOSERS else 1.2, _put(text, start, "", stop)
            elif word in _PARTNER:
                yield 1, _put(text, start, partner, stop)
            elif word[-1] == {")": "0", "(": "9"}.get(partner):  # the same key, without Shift
                yield 1.1, _put(text, stop - 1, partner, stop)


def _tokens(text: str, tokens: list[re.Match[str]]) -> Iterator[Move]:
    for token in tokens:
        word, (start, end) = token[0], token.span()
        is_word = word[0].isalnum() or word[0] == "_" or is_string(word)
        if word not in _PARTNER:
            cost = 4.5 if word in HEADERS else 2.5
            yield cost if is_word else 1.3, _put(text, start, "", end)
        if not is_word and word not in _PARTNER:
            for new in (",", "+", "=", "==", ":", "."):
                yield 1.4, _put(text, start, new, end)
        if start and not unmatched(text):
            for new, cost in _INSERTED.items():
                yield cost, _put(text, len(text[:start].rstrip()), new)
    for found in re.finditer(r",\s*\w+\s*=[^,()]*(?=\))", text):  # a keyword argument out of place
        yield 2.4, _put(text, found.start(), "", found.end())


def _put(text: str, start: int, new: str, end: int | None = None) -> str:
    return text[:start] + new + text[start if end is None else end :]
