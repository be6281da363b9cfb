"""A Jupyter notebook as the program that its code cells make up."""

import re

from pydantic import BaseModel

from unknot.core.errors import InputError, SourceError
from unknot.core.files import validated
from unknot.core.limits import MIB
from unknot.core.source import parse
from unknot.importers.formats import parse_json

MAX_NOTEBOOK_BYTES = 32 * MIB

# `% 2` and `!= 0` continue an expression; `%time` and `!ls` are IPython's.
_MAGIC = re.compile(r"^([ \t]*)(%%?[A-Za-z].*|![^=\n].*|\??[\w.]+\?\??|\?[\w.]+)$", re.M)
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|timeit\b|capture\b|prun\b|writefile \S+\.py\b)")


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str]


class _Kernel(BaseModel):
    language: str = "python"


class _Metadata(BaseModel):
    kernelspec: _Kernel = _Kernel()


class _Notebook(BaseModel):
    cells: list[_Cell]
    metadata: _Metadata = _Metadata()


def notebook_program(data: bytes) -> bytes:
    """Text cells, outputs and metadata are left out, and IPython's commands become comments."""
    notebook = validated(_Notebook, parse_json(data, "the notebook"), "not a version 4 notebook")
    language = notebook.metadata.kernelspec.language
    if not language.lower().startswith("python"):
        raise InputError(f"the notebook is in {language}, not Python")
    cells = ("".join(cell.source) for cell in notebook.cells if cell.cell_type == "code")
    code = "\n\n".join(_python(cell.rstrip()) for cell in cells if cell.strip())
    try:
        return (code + "\n").encode()
    except UnicodeError as error:
        raise InputError("the notebook holds a lone surrogate, which is not a character") from error


def _python(cell: str) -> str:
    cell = cell.replace("\r\n", "\n")
    if _OTHER_LANGUAGE.match(cell):
        return "\n".join(f"# {line}" for line in cell.splitlines())
    try:
        parse(cell)
    except SourceError:
        return _MAGIC.sub(_as_comment, cell)
    return cell


def _as_comment(magic: re.Match[str]) -> str:
    indentation, command = magic.groups()
    return f"{indentation}pass  # {command}" if indentation else f"# {command}"
