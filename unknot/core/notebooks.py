"""A Jupyter notebook as one program, and a version of that program as the notebook again.

In the program, each code cell starts with a string that names it, as in `"Notebook cell 3"`. A
comment would not survive the gate's rewriting, and the jail runs the program cell by cell.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from unknot.core.errors import InputError
from unknot.core.limits import MIB

SUFFIX = ".ipynb"
MAX_NOTEBOOK_BYTES = 32 * MIB
MARKER = re.compile(r'^"Notebook cell (\d+)(?:: (test|locked) ([^"\\\n]*))?"$\n?', re.M)

# `% 2` and `!= 0` continue an expression; `%time` and `!ls` are IPython's.
_MAGIC = re.compile(
    r"^([ \t]*)((?:\w+ *= *)?(?:%%?[A-Za-z].*|![^=\n].*)|\??[\w.]+\?\??|\?[\w.]+)$", re.M
)
_TIMED = re.compile(r"^([ \t]*)%time +(.*)$", re.M)
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|timeit\b|capture\b|prun\b|writefile \S+\.py\b)")
_GRADER = re.compile(
    r"^()((?:import otter|from (?:client\.api|otter|gofer)\b|(?:\w+ *= *)?"
    r"(?:(?:otter\.)?Notebook|ok\.(?:auth|submit|grade|backup)|grader\.\w+)\().*)$",
    re.M,
)
_CHECKS = re.compile(r"""^(?:\w+ *= *)?(?:grader\.check|ok\.grade)\(["']([^"'\\\n]+)["']""", re.M)
_ASIDE, _WAS_TIMED = "# (notebook) ", "  # (notebook %time)"


class Grading(BaseModel):
    """What nbgrader says of a cell."""

    grade: bool = False
    solution: bool = False
    locked: bool = False
    grade_id: str = ""


class _CellMetadata(BaseModel):
    nbgrader: Grading = Grading()


class Cell(BaseModel):
    cell_type: str
    source: str | list[str]
    metadata: _CellMetadata = _CellMetadata()

    @property
    def text(self) -> str:
        return "".join(self.source).replace("\r\n", "\n")

    @property
    def grading(self) -> Grading:
        return self.metadata.nbgrader

    @property
    def id(self) -> str:
        return re.sub(r'["\\\n]', "_", self.grading.grade_id)

    @property
    def is_test(self) -> bool:
        return self.grading.grade and not self.grading.solution


class _Kernel(BaseModel):
    language: str = "python"


class _Otter(BaseModel):
    tests: dict[str, Any] = Field(default_factory=dict)


class _Metadata(BaseModel):
    kernelspec: _Kernel = _Kernel()
    otter: _Otter = _Otter()


class _Document(BaseModel):
    cells: list[Cell]
    metadata: _Metadata = _Metadata()


def is_notebook(text: str) -> bool:
    return (
        bool(re.match(r'\ufeff?\s*\{\s*"(cells|metadata|nbformat\w*)"\s*:', text))
        and '"cells"' in text
    )


class Notebook:
    def __init__(self, text: str, compiles: Callable[[str], bool]) -> None:
        self._text, self._compiles = text.removeprefix("\ufeff"), compiles
        try:
            document = _Document.model_validate(json.loads(self._text))
        except ValidationError as error:
            raise InputError("the notebook is not in version 4 of Jupyter's format") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"the notebook is not valid JSON: {error}") from error
        if not (language := document.metadata.kernelspec.language).lower().startswith("python"):
            raise InputError(f"the notebook is in {language}, not Python")
        self.cells = {n: c for n, c in enumerate(document.cells, 1) if c.cell_type == "code"}
        """The code cells, by their place among all cells."""
        self.otter_tests = document.metadata.otter.tests

    @cached_property
    def program(self) -> str:
        """Test cells are empty in it: the assignment has its own copy of them."""
        return "\n".join(marker + code for marker, code in self._parts.values())

    def python(self, text: str) -> str:
        """A cell's text, with all that only Jupyter or a grader understands in comments."""
        if _OTHER_LANGUAGE.match(text):
            return _set_aside(text)
        text = _GRADER.sub(_as_comment, text)
        if not self._compiles(text):
            text = _MAGIC.sub(_as_comment, _TIMED.sub(rf"\1\2{_WAS_TIMED}", text))
        return text.rstrip() + "\n"

    def with_program(self, code: str) -> str:
        """The notebook's text. Only the sources of cells that differ in `code` change."""
        document, new = json.loads(self._text), dict(cells_of(code))
        if [*new] != [*self._parts]:
            raise InputError("this program does not have the notebook's cells")
        carried = ""
        for number, text in new.items():
            old = self._parts[number][1]
            if not old:  # an import has come to stand in a test cell
                carried += text.lstrip("\n")
            elif (text := carried + text).strip("\n") != old.strip("\n"):
                cell, carried = document["cells"][number - 1], ""
                ending = "\n" if self.cells[number].text.endswith("\n") else ""
                text = _as_typed(text).strip("\n") + ending
                is_split = isinstance(cell["source"], list)
                cell["source"] = re.findall(r".*\n|.+", text) if is_split else text
        indent = re.match(r"\s*\{\r?\n( *)", self._text)
        written = json.dumps(
            document, ensure_ascii=False, indent=len(indent[1]) if indent else None
        )
        written += "\n" if self._text.endswith("\n") else ""
        return written.replace("\n", "\r\n") if "\r\n" in self._text else written

    @cached_property
    def _parts(self) -> dict[int, tuple[str, str]]:
        return {n: self._part(n, cell) for n, cell in self.cells.items() if cell.text.strip()}

    def _part(self, number: int, cell: Cell) -> tuple[str, str]:
        if cell.is_test:
            return f'"Notebook cell {number}: test {cell.id}"\n', ""
        code, role = self.python(cell.text), ""
        if checked := _CHECKS.search(cell.text):
            role = f": test {checked[1]}"
        elif cell.grading.locked and not cell.grading.solution:
            role = f": locked {cell.id}"
        is_work = cell.grading.solution or re.search(r"^(def|class) ", code, re.M)
        if not (is_work or self._compiles(code)):  # a scratch cell
            code = _set_aside(cell.text)
        return f'"Notebook cell {number}{role}"\n', code


def module_stem(stem: str) -> str:
    """The name of the module that stands for a notebook of this name."""
    return re.sub(r"[^\w-]", "_", stem)


def cells_of(code: str) -> Iterator[tuple[int, str]]:
    """Each cell's number and text. Whatever stands before the first goes with it."""
    markers = [*MARKER.finditer(code)]
    for at, marker in enumerate(markers):
        end = markers[at + 1].start() if at + 1 < len(markers) else len(code)
        yield int(marker[1]), ("" if at else code[: marker.start()]) + code[marker.end() : end]


def cell_at(code: str, line: int) -> int | None:
    """The cell that holds this line, counted from 1, if `code` is a notebook's program."""
    markers = MARKER.findall("\n".join(code.split("\n")[:line]))
    return int(markers[-1][0]) if markers else None


def changed_cell(before: str, after: str) -> int | None:
    """The cell that changes most. An import may go into another."""
    old, new = dict(cells_of(before)), dict(cells_of(after))
    lost = {n: len({*old[n].split("\n")} - {*new.get(n, "").split("\n")}) for n in old}
    return max(lost, key=lost.__getitem__, default=None)


def locked_cells(code: str) -> dict[int, str]:
    locked = {int(number) for number, role, _ in MARKER.findall(code) if role == "locked"}
    return {number: text.strip() for number, text in cells_of(code) if number in locked}


def _set_aside(text: str) -> str:
    return "".join(f"{_ASIDE}{line}\n" for line in text.rstrip().split("\n"))


def _as_comment(magic: re.Match[str]) -> str:
    indentation, command = magic.groups()
    return f"{indentation}pass  {_ASIDE}{command}" if indentation else f"{_ASIDE}{command}"


def _as_typed(text: str) -> str:
    text = re.sub(rf"(?m)^([ \t]*)(?:pass  )?{re.escape(_ASIDE)}", r"\1", text)
    return re.sub(rf"(?m)^([ \t]*)(.*){re.escape(_WAS_TIMED)}$", r"\1%time \2", text)
