"""Records the answers that an instructor's module gives to a test, and replays them without it.

It is a file beside the program, which the module or its stand-in imports.
"""

from __future__ import annotations

import builtins
import json
import os
from ast import literal_eval
from typing import Any

_open, _write, _close = os.open, os.write, os.close  # before a test patches them
_running: list[str] = []
known: dict[str, dict[str, str]] = {}
"""For each function, the answer to each call. The host adds the line that fills it."""


class WithheldError(BaseException):
    """The test needs more of the instructor's module than its recorded answers."""


def record(namespace: dict[str, Any], path: str, names: list[str]) -> None:
    for name in filter(namespace.__contains__, names):
        value = namespace[name]
        if not callable(value):
            _tell(f"{path}:{name}", "", repr(value))
        elif not isinstance(value, type):
            namespace[name] = _recording(value, f"{path}:{name}")


def noting(name: str) -> Any:
    """A decorator for a function whose stand-in keeps its signature, and calls `repeat`."""
    from functools import wraps
    from inspect import isgeneratorfunction, signature

    def decorate(function: Any) -> Any:
        parameters = signature(function)

        def question(args: Any, named: Any) -> str:
            bound = parameters.bind(*args, **named)
            bound.apply_defaults()
            return _by_name(bound.arguments)

        def first_value(*args: object, **named: object) -> object:
            """A fixture may yield its value."""
            value = function(*args, **named)
            return next(value) if isgeneratorfunction(function) else value

        return wraps(function)(_recording(first_value, name, question))

    return decorate


def repeat(name: str, arguments: dict[str, object]) -> object:
    return _answer(name, _by_name(arguments))


def _by_name(arguments: dict[str, object]) -> str:
    return repr([(name, arguments[name]) for name in sorted(arguments.keys() - {"self", "cls"})])


def _as_given(args: object, named: object) -> str:
    return repr((args, named))


def _recording(function: Any, name: str, question: Any = _as_given) -> Any:
    def call(*args: object, **named: object) -> object:
        if _running:  # the module's calls to itself are not the test's
            return function(*args, **named)
        asked = question(args, named)
        _running.append(name)
        try:
            value = function(*args, **named)
            answer = repr((None, value))
            return value
        except BaseException as error:
            answer = repr((type(error).__name__, error.args))
            raise
        finally:
            _running.pop()
            _tell(name, asked, answer)

    return call


def _tell(name: str, asked: str, answer: str) -> None:
    fd = _open("/io/report", os.O_WRONLY | os.O_APPEND)
    _write(fd, json.dumps([f"answer {name}", asked, answer]).encode() + b"\n")
    _close(fd)


def replay(path: str, name: str) -> Any:
    """A constant's value, or else a function that knows the recorded answers."""
    if "" in (answers := known.get(f"{path}:{name}", {})):
        return literal_eval(answers[""])

    def call(*args: object, **named: object) -> object:
        return _answer(f"{path}:{name}", _as_given(args, named))

    call.__name__ = call.__qualname__ = name
    return call


def _answer(name: str, asked: str) -> object:
    if (answer := known.get(name, {}).get(asked)) is None:
        raise WithheldError(name)
    raised, value = literal_eval(answer)
    if raised:
        raise getattr(builtins, raised, WithheldError)(*value)
    return value


def missing(name: str) -> Any:
    if name.startswith(("_", "pytest", "collect_ignore")):
        raise AttributeError(name)
    return replay("", name)


class Anything:
    """Every name of the blank program. It equals all values, so tests go on to their next call."""

    def __call__(self, *_: object, **__: object) -> Anything:
        return self

    def __getattr__(self, name: str) -> Anything:
        if name.startswith("_") or name in ("pytestmark", "obj"):
            raise AttributeError(name)
        return self

    def __eq__(self, _: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0
