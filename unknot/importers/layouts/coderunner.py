"""CodeRunner questions, from a Moodle question bank's XML export. Each becomes an assignment."""

import base64
import html
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from unknot.core.errors import InputError, SourceError
from unknot.core.limits import KIB, MIB
from unknot.core.source import parse, plain_text, read_bytes
from unknot.course.assignment import Case, File, Kind
from unknot.importers.export import Export, folder_name, natural, some_entries
from unknot.importers.records import ImportedTask

NEEDS = "it is no Moodle XML file, which starts with <quiz>"
_MOST_BYTES = 64 * MIB
_TYPES: dict[str, dict[str, object]] = {"python3": {}, "python3_w_input": {"prompts": "echoed"}}
_SUPPORTED = "CodeRunner's python3 and python3_w_input, with no template of its own"
_GRADERS: dict[str, dict[str, object]] = {
    "EqualityGrader": {},
    "NearEqualityGrader": {"compare": "tokens", "ignore_case": True},
    "RegexGrader": {"compare": "regex"},
}
_HIDDEN = ("HIDE", "HIDE_IF_FAIL")
_OWN_TEXT = "__student_answer__"


class _NoEntities(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise ParseError("it has a DOCTYPE, which Moodle never writes")


def recognises(folder: Path) -> bool:
    return any(map(_is_bank, some_entries(folder)))


def _is_bank(path: Path) -> bool:
    if path.suffix.lower() != ".xml" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"<quiz" in file.read(4 * KIB).replace(b"\0", b"")  # UTF-16 too


def read(export: Export) -> Iterator[ImportedTask]:
    tasks: dict[str, ImportedTask] = {}
    for path in sorted(filter(_is_bank, export.entries(export.root)), key=natural):
        for question in _questions(path, export.name):
            title = _text(question, "name").strip() or "question"
            name = _unused(folder_name(re.sub(r"\W+", "-", title).strip("-").lower()), tasks)
            try:
                tasks[name] = _task(export, question, name, title)
            except InputError as error:
                export.skip(title, error)
    if not tasks:
        raise InputError(f"{export.name} holds no question of a supported type: {_SUPPORTED}")
    for old, new in export.choose(tasks).items():
        yield replace(tasks[old], assignment=new)


def _unused(name: str, taken: dict[str, ImportedTask]) -> str:
    names = (f"{name}-{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(one for one in names if one not in taken)


def _questions(path: Path, name: str) -> Iterator[Element]:
    parser = XMLParser(target=_NoEntities())
    try:
        parser.feed(re.sub(rb"\A(\xef\xbb\xbf)?\s+", b"", read_bytes(path, _MOST_BYTES)))
        root = parser.close()
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{name} is not valid XML: {error}") from error
    return (one for one in root.iter("question") if one.get("type") != "category")


def _text(element: Element, tag: str) -> str:
    return plain_text(element.findtext(f"{tag}/text") or element.findtext(tag) or "")


def _task(export: Export, question: Element, name: str, title: str) -> ImportedTask:
    if refusal := _refusal(question):
        raise InputError(f"not supported: {refusal}")
    grader = _text(question, "grader").strip() or "EqualityGrader"
    if grader == "NearEqualityGrader":
        export.note(title, "NearEqualityGrader became tokens, which also ignores line breaks")
    tests = tuple(_tests(question, grader))
    if not tests:
        raise InputError("it has no test cases")
    settings = {"title": title} | _TYPES[_type(question)] | _GRADERS[grader] | _limits(question)
    if any(test.hidden for test in tests):
        settings["hidden"] = ["*-hidden"]
    texts = {
        "statement.md": _without_tags(_text(question, "questiontext")),
        "reference.py": _if_python(_text(question, "answer")),
        "starter.py": _text(question, "answerpreload"),
    }
    if any(_OWN_TEXT in test.given for test in tests):
        texts["prelude.py"] = f"{_OWN_TEXT} = open(__file__).read()"
    files = {name: text.rstrip().encode() + b"\n" for name, text in texts.items() if text.strip()}
    files |= {f"files/{file.path}": file.data for file in _support_files(question)}
    return ImportedTask(name, tests, settings, files)


def _type(question: Element) -> str:
    return _text(question, "coderunnertype").strip().lower()


def _refusal(question: Element) -> str:
    grader = _text(question, "grader").strip()
    if question.get("type") != "coderunner":
        return f"it is a {question.get('type')} question"
    if _text(question, "prototypetype").strip() not in ("", "0"):
        return "it is a prototype, which defines a question type"
    if _type(question) not in _TYPES:
        return f"its type is {_type(question)}; only {' and '.join(_TYPES)} are read"
    if _text(question, "template").strip():
        return "it has a template of its own, which only CodeRunner can expand"
    if _text(question, "twigall").strip() == "1" and re.search(r"\{[{%]", _all_tests(question)):
        return "its tests are made by Twig for each student"
    return f"its grader is {grader}" if grader and grader not in _GRADERS else ""


def _all_tests(question: Element) -> str:
    return "".join(text for test in question.iter("testcase") for text in test.itertext())


def _tests(question: Element, grader: str) -> Iterator[Case]:
    selected = _text(question, "precheck").strip() == "3"
    flags = "(?ms)" if grader == "RegexGrader" else ""
    for number, test in enumerate(question.iter("testcase"), 1):
        if selected and test.get("testtype") == "1":  # for the Precheck button only
            continue
        code, stdin, expected = (_text(test, tag) for tag in ("testcode", "stdin", "expected"))
        stdin = stdin.removesuffix("\n") + "\n" if stdin.strip(" ") else ""
        expected = flags + expected.rstrip() + "\n"
        hidden = _text(test, "display").strip().upper() in _HIDDEN
        name = f"{number:02}-hidden" if hidden else f"{number:02}"
        if code.strip():
            yield Case(name, Kind.SNIPPET, code.rstrip() + "\n", expected, hidden, stdin)
        else:
            yield Case(name, Kind.INPUT, stdin, expected, hidden)


def _limits(question: Element) -> dict[str, object]:
    tags = {"time_limit": ("cputimelimitsecs", 1), "memory_limit": ("memlimitmb", 32)}
    return {
        key: int(text)
        for key, (tag, least) in tags.items()
        if re.fullmatch("[0-9]{1,9}", text := _text(question, tag).strip()) and int(text) >= least
    }


def _support_files(question: Element) -> Iterator[File]:
    for file in question.iterfind("testcases/file"):
        try:
            yield File(file.get("name", ""), base64.b64decode(file.text or ""))
        except ValueError as error:
            raise InputError(f"its file {file.get('name')} is not valid base64") from error


def _if_python(code: str) -> str:
    try:
        parse(code)
    except SourceError:
        return ""
    return code


def _without_tags(text: str) -> str:
    spaced = re.sub(r"(?i)<br\b[^<>]*>|</(p|div|li|pre|h\d|tr)>", "\n", text)
    return re.sub(r"\n\s*\n\s*\n", "\n\n", html.unescape(re.sub(r"<[^<>]*>", "", spaced))).strip()
