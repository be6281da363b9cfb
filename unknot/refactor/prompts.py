"""The prompt: an instruction, worked examples, then the student's program."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.settings import RefactorSettings
from unknot.course.assignment import Assignment
from unknot.engine.base import Message, Request


@dataclass(frozen=True)
class Example:
    name: str
    before: str
    after: str


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
INSTRUCTION: str = _DATA["instruction"]
EXAMPLES = {row["name"]: Example(**row) for row in _DATA["examples"]}


def request_for(
    code: str,
    settings: RefactorSettings,
    assignment: Assignment | None = None,
    nearest: Sequence[Example] = (),
) -> Request:
    """Shows `settings.shots` examples: `nearest`, those that the assignment names, then others."""
    names = assignment.examples if assignment else ()
    if unknown := [name for name in names if name not in EXAMPLES]:
        raise InputError(f"there is no example {unknown[0]!r}; choose from {', '.join(EXAMPLES)}")
    general = (EXAMPLES[name] for name in dict.fromkeys([*names, *EXAMPLES]))
    messages = [Message("system", INSTRUCTION)]
    for example in [*nearest, *general][: settings.shots]:
        messages.append(Message("user", _fenced(example.before)))
        messages.append(Message("assistant", _fenced(example.after)))
    messages.append(Message("user", _fenced(code)))
    # Code takes about a token for three bytes. An answer far longer than that is no simpler.
    max_tokens = 64 + len(code.encode()) * 2 // 3
    return Request(tuple(messages), settings.n, settings.temperature, settings.seed, max_tokens)


def _fenced(code: str) -> str:
    return f"```python\n{code.strip()}\n```"
