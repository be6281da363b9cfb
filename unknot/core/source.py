"""A program as the student saved it, and the plain text that everything else works on."""

import ast
import difflib
import io
import re
import shutil
import threading
import tokenize
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.limits import KIB, MAX_NESTING, MAX_SOURCE_BYTES
from unknot.core.notebooks import MAX_NOTEBOOK_BYTES, SUFFIX, Notebook, is_notebook
from unknot.core.writing import replacing

BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
# Both the warning filters and the parser's depth counter are shared between threads.
_PARSING = threading.Lock()


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limit:
        raise LimitError(f"{path} is larger than the limit of {limit // KIB} KiB")
    return data


def plain_text(text: str) -> str:
    """With `\\n` line ends and no byte order mark."""
    return _LINE_END.sub("\n", text.removeprefix(BOM))


def lines(text: str) -> list[str]:
    """Lines with their ends, as Python counts them: a form feed ends no line."""
    return io.StringIO(text, newline="").readlines()


@dataclass(frozen=True)
class Source:
    saved: str
    """Every character of the file, with its byte order mark and line ends. Given a notebook's
    text, this becomes the program in its cells."""
    encoding: str = "utf-8"
    limit: int = field(default=MAX_SOURCE_BYTES, compare=False, repr=False)
    notebook: str = field(default="", repr=False)
    """The notebook's own text, if the program came as one."""

    def __post_init__(self) -> None:
        if is_notebook(text := self.saved):
            vars(self).update(notebook=text, saved=Notebook(text, compiles).program)
        if len(self.saved.encode(self.encoding, "replace")) > self.limit:
            raise LimitError(f"the program is larger than the limit of {self.limit // KIB} KiB")

    @classmethod
    def read(cls, path: Path, limit: int = MAX_SOURCE_BYTES) -> "Source":
        if path.suffix.lower() == SUFFIX:
            text = _notebook_text(path)
            return cls(Notebook(text, compiles).program, limit=limit, notebook=text)
        data = read_bytes(path, limit)
        try:
            encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
            return cls(data.decode(encoding), encoding, limit)
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise SourceError(
                f"{path} is not in an encoding that Python reads ({error}); save it as UTF-8"
            ) from error

    @property
    def code(self) -> str:
        return plain_text(self.saved)

    def as_saved(self, code: str) -> str:
        """`code` in this file's conventions. A line that it shares keeps its own line end."""
        saved = lines(self.saved.removeprefix(BOM))
        first_end = _LINE_END.search(self.saved)
        edited = lines(code.replace("\n", first_end[0] if first_end else "\n"))
        matcher = difflib.SequenceMatcher(None, lines(self.code), lines(code), autojunk=False)
        for old, new, size in matcher.get_matching_blocks():
            edited[new : new + size] = saved[old : old + size]
        return (BOM if self.saved.startswith(BOM) else "") + "".join(edited)

    def as_file(self, saved: str) -> str:
        """The file's whole text with this version of the program, which is `as_saved`."""
        return Notebook(self.notebook, compiles).with_program(saved) if self.notebook else saved

    def replace(self, path: Path, saved: str) -> Path:
        """Puts `saved` in the file that this was read from, all at once and in its encoding.

        Gives the place of the copy that it keeps of the old file.
        """
        if Source.read(path, self.limit) != self:
            raise InputError(f"{path} has changed meanwhile, so it is left as it is")
        try:
            data = self.as_file(saved).encode(self.encoding)
        except UnicodeError as error:
            raise InputError(f"cannot write {path}: {error}") from error
        with replacing(path) as draft:
            draft.write_bytes(data)
            return _keep_copy(path)


def read_notebook(path: Path) -> Notebook:
    return Notebook(_notebook_text(path), compiles)


def _notebook_text(path: Path) -> str:
    try:
        return read_bytes(path, MAX_NOTEBOOK_BYTES).decode()
    except UnicodeError as error:
        raise SourceError(f"{path} is not UTF-8, as every notebook is") from error


def compiles(code: str) -> bool:
    try:
        parse(code)
    except SourceError:
        return False
    return True


def _keep_copy(path: Path) -> Path:
    """As `NAME.orig`, or `NAME.orig.2` and so on: it takes no other file's place."""
    copy, number = path.with_name(f"{path.name}.orig"), 1
    while True:
        try:
            copy.touch(0o600, exist_ok=False)
        except FileExistsError:
            number += 1
            copy = path.with_name(f"{path.name}.orig.{number}")
        else:
            return Path(shutil.copy2(path, copy))


def parse(code: str, grammar_only: bool = False) -> ast.Module:
    """The syntax tree of code that Python can compile; otherwise `SourceError` says why not.

    `grammar_only` is quicker: it neither compiles the tree nor limits its depth.
    """
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            if not grammar_only:
                _check_size(tree)
                compile(tree, "<program>", "exec", dont_inherit=True)
    except SyntaxError as error:
        where = f"line {error.lineno}: " if error.lineno else ""
        raise SourceError(f"{where}{error.msg}") from error
    except UnicodeError as error:
        raise SourceError("the text holds a lone surrogate, which is not a character") from error
    except ValueError as error:
        raise SourceError(str(error)) from error
    except (RecursionError, MemoryError) as error:
        raise SourceError(f"nesting is deeper than the limit of {MAX_NESTING} levels") from error
    return tree


def parse_fragment(text: str, mode: str = "exec") -> Any:
    """`ast.parse`, safe among threads, for text of Unknot's own making."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(text, mode=mode)


def _check_size(tree: ast.AST) -> None:
    level = [tree]
    for _ in range(MAX_NESTING + 1):
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return
        for node in level:
            if isinstance(node, ast.Constant) and isinstance(node.value, int):
                str(node.value)  # Python limits digits here, and a long hex literal gets past
    raise RecursionError
