"""Taking names and ids out of a program without changing what it does."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from unknot.importers.names import StudentNames
from unknot.importers.program_text import LogicalLine, PartKind, TextPart, logical_lines
from unknot.importers.programs import decode_program
from unknot.importers.prose import names_somebody, scrub_prose

_WORD = re.compile(r"\w+")
_IMPORT = re.compile(r"\s*(import|from)\s")
_LITERALS_ONLY = re.compile(
    r"""\s*+(?:(?P<target>\w++)\s*+(?::\s*+\w++\s*+)?=)?(?:[\s\[\](),\d]|[rRuUbB]{0,2}['"])*+"""
)
_CREDIT = re.compile(
    r"__(authors?|email|maintainer|credits|copyright|student\w*)__"
    r"|(authors?|partners?|my|student)_?(name|id|number|email)|authors?|partners?",
    re.I,
)
# In `{total=}` the name is printed, so that is no field to rename in.
_FIELD = re.compile(r"(?<!\{)\{[^{}='\"]*\}")
# A program with one of these words may read its own docstrings, variables or identifiers.
_READS_DOCSTRINGS = frozenset({"__doc__", "doctest", "help", "inspect", "pydoc", "click", "typer"})
_READS_VARIABLES = frozenset({"globals", "locals", "vars", "dir", "__dict__", "inspect", "help"})
_READS_IDENTIFIERS = _READS_VARIABLES | {"dataclasses", "enum", "NamedTuple", "__qualname__"}


@dataclass(frozen=True)
class Scrubbed:
    files: Mapping[str, bytes]
    named_in_code: bool
    """A string or an identifier that the program depends on still holds a name or id."""


def scrub(
    files: Mapping[str, bytes], names: StudentNames, is_tested: Callable[[str], bool]
) -> Scrubbed:
    """`is_tested` says whether the assignment's tests or given code use a word."""
    modules = _new_names(files, names)
    programs, encodings = {}, {}
    for name, data in files.items():
        text, encoding = decode_program(data)
        for old, new in modules.items():
            text = _follow_rename(text, old, new)
        place = _renamed_file(name, modules)
        programs[place], encodings[place] = logical_lines(text), encoding
    scrubber = _Scrubber([line for lines in programs.values() for line in lines], names, is_tested)
    clean = {name: scrubber.text(lines).encode(encodings[name]) for name, lines in programs.items()}
    return Scrubbed(clean, scrubber.name_stays)


def new_file_names(files: Mapping[str, bytes], names: StudentNames) -> dict[str, str]:
    """The name that `scrub` gives to each file."""
    modules = _new_names(files, names)
    return {name: _renamed_file(name, modules) for name in files}


def _renamed_file(name: str, modules: Mapping[str, str]) -> str:
    return "/".join(modules.get(part, part) for part in name.removesuffix(".py").split("/")) + ".py"


@dataclass
class _Scrubber:
    lines: list[LogicalLine]
    """Those of all the program's files."""
    names: StudentNames
    is_tested: Callable[[str], bool]
    name_stays: bool = False

    def text(self, lines: Iterable[LogicalLine]) -> str:
        pieces, header, may_be_docstring = [], True, True
        for line in lines:
            code = line.code
            literals = _LITERALS_ONLY.fullmatch(code)
            target = (literals and literals["target"]) or ""
            header = header and bool(_IMPORT.match(code) or (literals and target[:2] in ("", "__")))
            unused = bool(literals) and not self._is_read(target, code, may_be_docstring)
            is_credit = unused and bool(_CREDIT.fullmatch(target))
            for part in line.parts:
                if part.kind is PartKind.STRING and is_credit and part.text:
                    pieces.append(self.names.pseudonym)
                elif part.kind is PartKind.COMMENT or (part.kind is PartKind.STRING and unused):
                    pieces.append(scrub_prose(self._renamed(part.text), self.names, header=header))
                else:
                    pieces.append(self._live(part, unused))
            if code.strip():
                may_be_docstring = code.rstrip().endswith(":")
        return "".join(pieces)

    @cached_property
    def _code(self) -> str:
        return "".join(line.code for line in self.lines)

    @cached_property
    def _in_code(self) -> Counter[str]:
        return Counter(_WORD.findall(self._code))

    @cached_property
    def _in_strings(self) -> set[str]:
        return set(_WORD.findall(" ".join(self._strings(PartKind.STRING, PartKind.F_STRING))))

    def _strings(self, *kinds: PartKind) -> Iterator[str]:
        """Docstrings are left out, unless the program may run them."""
        for line in self.lines:
            literals = _LITERALS_ONLY.fullmatch(line.code)
            if not literals or literals["target"] or _READS_DOCSTRINGS & self._in_code.keys():
                yield from (part.text for part in line.parts if part.kind in kinds)

    def _is_read(self, target: str, code: str, may_be_docstring: bool) -> bool:
        """Whether anything may see the value of a statement that holds only literals."""
        if not target:
            return may_be_docstring and bool(_READS_DOCSTRINGS & self._in_code.keys())
        return (
            self._in_code[target] > 1
            or target in self._in_strings
            or target == "__all__"
            or bool(_READS_VARIABLES & self._in_code.keys())
            or (code[0].isspace() and "class" in self._in_code)  # a field is read without its name
            or self.is_tested(target)
        )

    def _live(self, part: TextPart, unused: bool) -> str:
        """Code, or a string that the program may use."""
        if part.kind is PartKind.CODE:
            for number in filter(self.names.is_own_id, re.findall(r"\b\d+\b", part.text)):
                if unused:
                    return self._renamed(part.text).replace(number, "0")
                self.name_stays = True
            return self._renamed(part.text)
        text = part.text
        if part.kind is PartKind.F_STRING:
            text = _FIELD.sub(lambda field: self._renamed(field[0]), text)
        self.name_stays = self.name_stays or names_somebody(text, self.names)
        return text

    def _renamed(self, text: str) -> str:
        if not self._identifiers:
            return text
        return _WORD.sub(lambda word: self._identifiers.get(word[0], word[0]), text)

    @cached_property
    def _identifiers(self) -> dict[str, str]:
        """A new name for each identifier that names somebody and can be changed unnoticed."""
        renamed: dict[str, str] = {}
        for old in filter(str.isidentifier, self._in_code):
            new, is_certain = self.names.in_identifier(old)
            if new == old or self.is_tested(old):
                continue
            if self._can_rename(old, is_certain):
                while new in self._in_code or new in renamed.values():
                    new += "_"
                renamed[old] = new
            else:
                self.name_stays = True
        return renamed

    def _can_rename(self, name: str, is_certain: bool) -> bool:
        """What may not be a person's name must be a plain variable: tests added later may call a
        function, and an attribute may be a library's."""
        word, code = rf"\b{name}\b", self._code
        formats = (_FIELD.sub("", text) for text in self._strings(PartKind.F_STRING))
        strings = " ".join([*self._strings(PartKind.STRING), *formats])
        imports = " ".join(line.code for line in self.lines if _IMPORT.match(line.code))
        is_keyword_argument = re.search(rf"[(,]\s*{word}\s*=(?!=)", code)
        is_printable = re.search(rf"\b(class|def)\s+{word}", code) and (
            ".__name__" in code or {"type", "repr", "__class__"} & self._in_code.keys()
        )
        is_variable = re.search(rf"{word}\s*=(?!=)|\bfor\s+{word}", code) and not re.search(
            rf"\.\s*{word}", code
        )
        return bool(is_certain or is_variable) and not (
            _READS_IDENTIFIERS & self._in_code.keys()
            or re.search(word, f"{strings} {imports}")
            or is_keyword_argument
            or is_printable
        )


def _new_names(files: Mapping[str, bytes], names: StudentNames) -> dict[str, str]:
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
