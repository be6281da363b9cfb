"""Taking names and ids out of a program without changing what it does.

Programs with syntax errors are imported too, so this scans the text instead of parsing it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from unknot.importers.names import Names
from unknot.importers.programs import decode

_TEXT = re.compile(
    r"""(?P<mark>\#)(?P<comment>[^\r\n]*)
      | (?P<long>'{3}|"{3})(?P<block>(?:\\.|[^\\])*?)(?:(?P=long)|\\?\Z)
      | (?P<short>['"])(?P<string>(?:\\\r\n|\\.|[^\\\r\n])*?)(?:(?P=short)|(?=[\r\n])|\\?\Z)""",
    re.X | re.S,
)
_HEADER_CODE = re.compile(r"(import|from)\s.*|(__\w+__\s*=)?[\s\[\](),]*[rRuU]?")
_BEFORE_DOCSTRING = re.compile(r"(\)( *->.*)?|class \w+) *:\s*[\r\n][ \t]*[rRuU]?\Z")
_CREDIT = re.compile(r"__(authors?|email|maintainer|credits|copyright|student\w*)__")
_CODING = re.compile(r"\s*+(-\*-|vim:)?\s*+\w*coding[:=]\s*+[-\w.]++\s*+(-\*-|:)?\s*")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(\.[\w-]+)+")
_HOME = re.compile(r"(?<=[/\\])((?:Users|home)[/\\]+)[^/\\\s]+")
_LABEL = re.compile(
    r"""(?:^[\W_]{0,40}|[|;,]\ ?|\ \ |\t)
    (?: (?: (?:(?:student|full|first|last|your|my|user|partner|lab|team|group|github)(?:'s)?[ _]?)?
            (?:names?|id|e-?mail|partners?|members?|login)
          | student(?:[ _]?(?:number|no|num))?s? | (?:co-?)?authors? | collaborators? | programmer
          | surname | net[ _]?id | [su]id | uni | uin | github | by
          | matric(?:ulation)?(?:[ _](?:number|no))? | (?:roll|id)[ _](?:number|no)
          | nombre | nom | nome | autor | auteur | matrikelnummer
          | 氏名 | 名前 | 学籍番号 | 姓名 | 学号
        )(?:\(s\))?[ \t.\#]{0,30}(?:[:=：]|-\ )
      | (?:written|created|submitted|made|coded|authored|done)\ by\b:? | worked\ with\b:?
      | (?<=@)author\b:?
    )[ \t]*(?P<value>[^\s|;](?:[^|;]*[^\s|;\#*])?)""",
    re.X | re.I,
)
_STUDENT_NUMBER = re.compile(r"(?<![\w.])[A-Za-z]{0,3}\d{6,12}[A-Za-z]?(?![\w.]\w)\b")
_LINE = re.compile(r"[^\r\n]+")


@dataclass(frozen=True)
class Scrubbed:
    files: Mapping[str, bytes]
    named_in_code: bool
    """A string that the program uses still holds a name or id."""


def scrub(files: Mapping[str, bytes], names: Names) -> Scrubbed:
    renamed = _new_names(files, names)
    clean, named = {}, False
    for name, data in files.items():
        text, encoding = decode(data)
        for old, new in renamed.items():
            text = _follow_rename(text, old, new)
        text, left = scrub_text(text, names)
        place = "/".join(renamed.get(part, part) for part in name.removesuffix(".py").split("/"))
        clean[f"{place}.py"] = text.encode(encoding)
        named |= left
    return Scrubbed(clean, named)


def scrub_text(text: str, names: Names) -> tuple[str, bool]:
    """The text with pseudonyms, and whether a name had to stay in a string."""
    pieces, position, header, credit, named = [], 0, True, False, False
    for match in _TEXT.finditer(text):
        code = text[position : match.start()]
        header = header and all(_HEADER_CODE.fullmatch(line.strip()) for line in code.splitlines())
        credit = bool(_CREDIT.search(code)) if "=" in code else credit and "\n" not in code
        group = match.lastgroup or "comment"
        body = match[group]
        if header and credit and group != "comment":
            body = names.pseudonym
        elif header or group == "comment" or _is_docstring(text, match):
            body = _prose(body, names, header)
        else:
            named = named or names.replace(body, parts=False) != body
        pieces += [text[position : match.start(group)], body, text[match.end(group) : match.end()]]
        position = match.end()
    return "".join(pieces) + text[position:], named


def _is_docstring(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - 200) : match.start()]
    return bool(match["long"] and _BEFORE_DOCSTRING.search(before))


def _prose(text: str, names: Names, header: bool) -> str:
    clean = _LINE.sub(lambda line: _line(line[0], names, header), text)
    # A name at the start of an escape, as in "C:\\bob", must not turn it into another one.
    return clean if "\\" not in text else re.sub(rf"(?<!\\)\\++(?={names.pseudonym})", "/", clean)


def _line(line: str, names: Names, header: bool) -> str:
    if _CODING.fullmatch(line):
        return line
    clean = _EMAIL.sub(names.pseudonym, _HOME.sub(rf"\1{names.pseudonym}", line))
    clean = names.replace(clean, parts=header)
    if not header:
        return clean
    clean = _LABEL.sub(lambda label: _without_value(label, names.pseudonym), clean)
    if clean != line or len(re.findall(r"\w+", line)) == 1:
        clean = _STUDENT_NUMBER.sub(names.pseudonym, clean)
    return clean


def _without_value(label: re.Match[str], pseudonym: str) -> str:
    if re.fullmatch(r"s[0-9a-f]{12}", label["value"]):  # a classmate's pseudonym
        return label[0]
    return label[0][: label.start("value") - label.start()] + pseudonym


def _new_names(files: Mapping[str, bytes], names: Names) -> dict[str, str]:
    """New names for the modules and folders of a program. A lone file is numbered instead."""
    if len(files) == 1:
        return {}
    parts = {part for name in files for part in PurePosixPath(name.removesuffix(".py")).parts}
    renamed: dict[str, str] = {}
    for part in sorted(parts):
        if (new := names.in_file_name(part)) != part:
            new = new[:100]
            while new in renamed.values():
                new += "_"
            renamed[part] = new
    return renamed


def _follow_rename(text: str, old: str, new: str) -> str:
    word = rf"\b{re.escape(old)}\b"
    imports = re.compile(rf"^[ \t]*(from|import)[ \t][^\r\n#]*{word}[^\r\n#]*", re.M)
    if not imports.search(text):
        return text
    text = imports.sub(lambda line: re.sub(word, new, line[0]), text)
    return re.sub(rf"{word}(?=\.[^\W\d])", new, text)
