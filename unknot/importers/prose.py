"""Taking names, ids and addresses out of a comment, or out of a string that nothing reads."""

import re

from unknot.importers.names import PSEUDONYM, StudentNames

_CODING = re.compile(r"\s*+(-\*-|vim:)?\s*+\w*coding[:=]\s*+[-\w.]++\s*+(-\*-|:)?\s*")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(\.[\w-]+)+")
_HOME = re.compile(r"(?<=[/\\])((?:Users|home)[/\\]+)[^/\\\s]+")
_PHONE = re.compile(r"(?<![\w.-])(\+\d{1,3}[ -])?(\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}(?![\w-])")
_THANKS = re.compile(r"\b((?i:thanks to|help from|helped by) )[A-Z][a-z]+( [A-Z][a-z]+){0,2}\b")
_LABEL = re.compile(
    r"""(?:^[\W_]{0,40}|[|;,]\ ?|\ \ |\t)
    (?P<label>
        (?: (?:(?:student|full|first|last|your|my|user|partner|lab|team|group|github)(?:'s)?[ _]?)?
            (?:names?|id|e-?mail|partners?|members?|login)
          | student(?:[ _]?(?:number|no|num))?s? | (?:co-?)?authors? | collaborators? | programmer
          | surname | net[ _]?id | [su]id | uni | uin | github | by
          | (?:tele)?phone(?:[ _](?:number|no))? | tel | mobile
          | matric(?:ulation)?(?:[ _](?:number|no))? | (?:roll|id)[ _](?:number|no)
          | nombre | nom | nome | autor | auteur | matrikelnummer
          | 氏名 | 名前 | 学籍番号 | 姓名 | 学号
        )(?:\(s\))?[ \t.\#]{0,30}(?:[:=：]|-\ )
      | (?:written|created|submitted|made|coded|authored|done)\ by\b:? | worked\ with\b:?
      | (?<=@)author\b:?
    )[ \t]*(?P<value>[^\s|;](?:[^|;]*[^\s|;\#*])?)""",
    re.X | re.I,
)
_CREDIT_LABEL = re.compile(r"aut\w*r|partner|collaborator|matri|net.?id|github", re.I)
_STUDENT_NUMBER = re.compile(
    rf"(?<![\w.])(?!{PSEUDONYM})[A-Za-z]{{0,3}}\d{{6,12}}[A-Za-z]?(?![\w.]\w)\b"
)
_LINE = re.compile(r"[^\r\n]+")


def scrub_prose(text: str, names: StudentNames, *, header: bool) -> str:
    """In a program's `header`, less is needed to take a word for a name."""
    clean = _LINE.sub(lambda line: _line(line[0], names, header), text)
    # A name at the start of an escape, as in "C:\\bob", must not turn it into another one.
    return re.sub(rf"(?<!\\)\\++(?={PSEUDONYM})", "/", clean) if "\\" in text else clean


def names_somebody(text: str, names: StudentNames) -> bool:
    """For a string that has to stay. A label is no sign there: `Name: ` is a usual prompt."""
    return _recognised(text, names, header=False) != text


def _line(line: str, names: StudentNames, header: bool) -> str:
    if _CODING.fullmatch(line):
        return line
    clean = _THANKS.sub(rf"\1{names.pseudonym}", _recognised(line, names, header))
    clean = _LABEL.sub(lambda label: _without_value(label, names.pseudonym, header), clean)
    if clean != line or (header and len(re.findall(r"\w+", line)) == 1):
        clean = _STUDENT_NUMBER.sub(names.pseudonym, clean)
    return clean


def _recognised(text: str, names: StudentNames, header: bool) -> str:
    text = _EMAIL.sub(names.pseudonym, _HOME.sub(rf"\1{names.pseudonym}", text))
    return names.replace(_PHONE.sub(names.pseudonym, text), header=header)


def _without_value(label: re.Match[str], pseudonym: str, header: bool) -> str:
    if re.fullmatch(PSEUDONYM, label["value"]):  # it may be a classmate's
        return label[0]
    if not (header or _is_personal(label["label"], label["value"])):
        return label[0]
    return label[0][: label.start("value") - label.start()] + pseudonym


def _is_personal(label: str, value: str) -> bool:
    """Tells `Name: Pepe` from `name: the file to read` and from `name = input()`."""
    words = re.findall(r"\w+", value)
    if re.search(PSEUDONYM, value) or (_CREDIT_LABEL.search(label) and len(words) <= 2):
        return True
    if (label.endswith("=") and label.islower()) or any(map(_is_lower_case, words)):
        return False
    return not label.isascii() or any(
        word.istitle() or word[-3:].isdigit() for word in words if len(word) > 2
    )


def _is_lower_case(word: str) -> bool:
    return word.isalpha() and word.islower()
