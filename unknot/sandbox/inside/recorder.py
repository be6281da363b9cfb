"""Writes down what tests ask of the program. `behaviour.recording` plants the calls to it.

It is a file beside the program, so it is there too when a test starts the program as a process.
"""

from __future__ import annotations

import builtins
import os
import sys
from _json import encode_basestring_ascii as quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_MOST_ROWS, _MOST_CALLS, _MOST_TEXT = 3000, 60, 20_000
_MOST_A_SIDE = 8  # of a large array, and rows of a table
_LAID = 1_000_000_000  # as in `scratch`
_VARARGS, _KEYWORDS = 4, 8
_open, _write, _close, _read = os.open, os.write, os.close, os.read  # before a test patches them

_objects: dict[int, tuple[str, object]] = {}
_counts: dict[str, int] = {}
_aliases: dict[str, str] = {}
_state: dict[str, Any] = {"rows": 0, "frame": None, "file": "", "names": {}}


class _UnwritableError(Exception):
    pass


def _tell(event: str, first: str = "", second: str = "") -> None:
    _state["rows"] += 1
    if _state["rows"] <= _MOST_ROWS and len(first) + len(second) <= _MOST_TEXT:
        fd = _open("/io/report", os.O_WRONLY | os.O_APPEND)
        _write(fd, f"[{quote('recorded ' + event)},{quote(first)},{quote(second)}]\n".encode())
        _close(fd)


def _begin(event: str, text: str, frame: FrameType) -> None:
    _state.update(frame=frame, file=frame.f_code.co_filename)
    _tell(event, text)
    for argument in sys.argv[1:]:
        _tell("argument", _alias(str(argument)))


def started() -> None:
    frame = sys._getframe(1)
    _begin("start", str(frame.f_globals.get("__name__")), frame)


def entered() -> None:
    """A function has been called. It counts if the call comes from outside the program."""
    frame = sys._getframe(1)
    if _is_within(frame.f_back, frame.f_code.co_filename):
        return
    name = frame.f_code.co_qualname
    _state["names"] = frame.f_globals
    _counts[name] = _counts.get(name, 0) + 1
    try:
        text = _call(frame, name) if _counts[name] <= _MOST_CALLS or "." in name else ""
    except Exception:  # a mock or the like, which has no literal
        text = ""
    _begin("call", text, frame)


def returned(value: object) -> object:
    made = sys._getframe(1) is _state["frame"] and id(value) not in _objects
    if made and _is_own(type(value)):
        _tell("made", _name(value))
    return value


def asked(line: object) -> object:
    _tell("read", f"{line}\n")
    return line


class Stream:
    """Standard input, noting what is taken from it."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        if name in ("read", "readline", "readlines"):
            return lambda *size: self._noted(found(*size))
        return Stream(found) if name == "buffer" else found

    def __iter__(self) -> Stream:
        return self

    def __next__(self) -> Any:
        return self._noted(next(self._stream))

    def _noted(self, data: Any) -> Any:
        for part in data if isinstance(data, list) else [data]:
            _tell("read", part.decode(errors="replace") if isinstance(part, bytes) else str(part))
        return data


def _opened(event: str, details: tuple[Any, ...]) -> None:
    if event != "open" or not isinstance(details[1], str) or "w" in details[1]:
        return
    if isinstance(details[0], int) or not _is_within(sys._getframe(1), _state["file"]):
        return
    path = os.path.realpath(os.fsdecode(details[0]))
    if path.startswith("/tmp/") and not path.endswith((".py", ".pyc")) and os.path.isfile(path):
        fd = _open(path, os.O_RDONLY)
        data = _read(fd, _MOST_TEXT)
        _close(fd)
        _tell("file", _aliases.get(path, path.removeprefix("/tmp/")), data.decode("latin-1"))


def _is_within(frame: FrameType | None, file: str) -> bool:
    while frame and frame.f_code.co_filename != file:
        frame = frame.f_back
    return frame is not None


def _call(frame: FrameType, name: str) -> str:
    """The statement that makes this call again."""
    *owners, last = name.split(".")
    owner: Any = None
    for part in owners:
        owner = getattr(owner, part) if owner else frame.f_globals[part]
    member = vars(owner)[last] if owner else frame.f_globals[last]
    values, named = _arguments(frame, getattr(member, "__func__", member))
    if isinstance(member, classmethod):
        name = f"{_text(values.pop(0))}.{last}"
    elif owner and last == "__init__":
        made = values.pop(0)
        call = f"{_text(type(made))}({_listed(values, named)})"
        return f"{_name(made)} = {call}"
    elif owner and not isinstance(member, staticmethod):
        name = f"{_text(values.pop(0))}.{last}"
    if isinstance(member, property):
        return " = ".join([name, *map(_text, values)])
    return f"{name}({_listed(values, named)})"


def _arguments(frame: FrameType, function: Any) -> tuple[list[Any], dict[str, Any]]:
    """Less those that were left to their defaults."""
    code, given = frame.f_code, frame.f_locals
    names = iter(code.co_varnames)
    values = [given[next(names)] for _ in range(code.co_argcount)]
    named = {name: given[name] for name in [next(names) for _ in range(code.co_kwonlyargcount)]}
    more = given[next(names)] if code.co_flags & _VARARGS else ()
    for default in () if more else reversed(getattr(function, "__defaults__", None) or ()):
        if not values or values[-1] is not default:
            break
        values.pop()
    defaults = getattr(function, "__kwdefaults__", None) or {}
    named = {name: value for name, value in named.items() if value is not defaults.get(name, given)}
    return [*values, *more], named | (given[next(names)] if code.co_flags & _KEYWORDS else {})


def _listed(values: Any, named: dict[str, Any]) -> str:
    return ", ".join([*map(_text, values), *(f"{k}={_text(v)}" for k, v in named.items())])


def _is_own(kind: type) -> bool:
    own = kind.__module__ == _state["names"].get("__name__")
    return own and _state["names"].get(kind.__name__) is kind and not hasattr(kind, "__members__")


def _name(value: object) -> str:
    name = f"my_{type(value).__name__.lower()}__{os.getpid()}_{len(_objects)}__"
    _objects[id(value)] = name, value
    return name


def _alias(text: str) -> str:
    """A temporary file goes by its bare name, since its folder will not be there."""
    if not text.startswith("/tmp/") or not text.isprintable() or os.path.isdir(text):
        return text
    if os.path.isfile(text) and os.stat(text).st_mtime == _LAID:
        return os.path.realpath(text)
    return _aliases.setdefault(os.path.realpath(text), os.path.basename(text))


def _text(value: Any) -> str:
    """An expression for the value. No code of the program's runs to make it."""
    kind = type(value)
    if id(value) in _objects:
        return _objects[id(value)][0]
    if kind is float and value - value != 0:
        return f"float('{value}')"
    if value is None or kind in (bool, int, float, complex, bytes, range, str):
        return repr(_alias(value) if kind is str else value)
    if kind in (list, tuple, set, dict):
        return _collection(value)
    return _object(value)


def _collection(value: Any) -> str:
    if len(value) > 500:
        raise _UnwritableError
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_text(k)}: {_text(v)}" for k, v in value.items()) + "}"
    inner = _listed(value, {})
    if isinstance(value, set):
        return f"{{{inner}}}" if value else "set()"
    return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' if len(value) == 1 else ''})"


def _object(value: Any) -> str:
    kind, name = type(value), getattr(value, "__name__", "")
    if callable(value) and value is _state["names"].get(name, vars(builtins).get(name)):
        return str(name)
    if name == "<lambda>":
        return _lambda(value.__code__)
    if hasattr(kind, "__members__"):
        return f"{_text(kind)}.{value.name}"
    if _is_own(kind):
        fields = getattr(kind, "__dataclass_fields__", None) or getattr(kind, "_fields", ())
        if fields or kind.__init__ is object.__init__:
            call = f"{kind.__name__}({_listed([getattr(value, one) for one in fields], {})})"
            _tell("call", f"{_name(value)} = {call}")
            return _text(value)
    return _library_value(value)


def _lambda(code: CodeType) -> str:
    """Its source, if it needs nothing of the test's but its own arguments."""
    import ast

    with open(code.co_filename, "rb") as file:
        nodes = [node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Lambda)]
    (node,) = (node for node in nodes if node.lineno == code.co_firstlineno)
    names = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
    if code.co_freevars or not names <= {*code.co_varnames, *vars(builtins)}:
        raise _UnwritableError
    return ast.unparse(node)


def _library_value(value: Any) -> str:
    module, name = type(value).__module__.partition(".")[0], type(value).__name__
    if module == "pathlib":
        return f"__import__('pathlib').Path({_text(str(value))})"
    if (module, name) == ("numpy", "ndarray"):
        corner = value[(slice(_MOST_A_SIDE),) * value.ndim] if value.size > 100 else value
        return f"__import__('numpy').array({_plain(corner.tolist())}{_typed(value.dtype)})"
    if module == "pandas" and name in ("Series", "DataFrame"):
        return _table(value.head(_MOST_A_SIDE), name == "Series")
    if (own := getattr(value, "__module__", "")) in ("_operator", "math") and callable(value):
        return f"__import__({own!r}).{value.__name__}"
    if module == "numpy" and hasattr(value, "item"):
        return _text(value.item())
    if (module, name) == ("builtins", "frozenset"):
        return f"frozenset({_text(set(value))})"
    if module in ("datetime", "decimal", "fractions", "collections") and "<" not in repr(value):
        return f"__import__({module!r}).{repr(value).removeprefix(module + '.')}"
    raise _UnwritableError


def _plain(items: Any) -> str:
    """As a literal, which can be varied. Among floats, None stands for NaN."""
    if type(items) in (list, tuple):
        inner = "".join(f"{_plain(item)}, " for item in items)
        return f"[{inner}]" if type(items) is list else f"({inner})"
    if type(items).__module__.startswith("pandas"):
        return "None" if str(items) in ("NaT", "<NA>") else repr(str(items))
    return "None" if items != items else _text(items)


def _typed(dtype: Any) -> str:
    return "" if dtype.kind in "US" else f", dtype={str(dtype)!r}"


def _table(value: Any, is_series: bool) -> str:
    """A small part of it. Rows are tuples, so that a new one has a value for each column."""
    index = value.index
    is_numbered = index.tolist() == [*range(len(index))] and index.name is None
    if is_series and is_numbered:
        items = _plain(value.tolist())
        return (
            f"__import__('pandas').Series({items}{_typed(value.dtype)}, name={_text(value.name)})"
        )
    table = value.to_frame("values") if is_series else value
    labels = [] if is_numbered else [f"index {level}" for level in range(index.nlevels)]
    table = table.rename_axis(labels).reset_index() if labels else table
    rows = [*zip(*(column.tolist() for _, column in table.items()), strict=True)]
    types = {name: str(column.dtype) for name, column in table.items()}
    text = f"__import__('pandas').DataFrame({_plain(rows)}, columns={_text([*table])})"
    text += f".astype({_text(types)})"
    text += f".set_index({labels}).rename_axis({_text([*index.names])})" if labels else ""
    return f"{text}['values'].rename({_text(value.name)})" if is_series else text


sys.addaudithook(_opened)
