"""Watches the calls of one generated input. `behaviour.watching` rewrites them to report here."""

from __future__ import annotations

import builtins

from .traces import Storage, variables
from .values import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RAISE = compile("raise", "", "exec").co_code[2]  # importing `opcode` would slow every start


def is_deliberate(fault: BaseException) -> bool:
    """Whether a `raise` or an `assert` of the program's threw it, or threw it again."""
    step = fault.__traceback__
    while step:
        frame = step.tb_frame
        if frame.f_code.co_filename.startswith("/tmp/"):
            code = frame.f_code.co_code
            if _RAISE in (code[step.tb_lasti], code[frame.f_lasti]):
                return True
        step = step.tb_next
    return False


def _message(fault: BaseException) -> str:
    try:
        return str(fault) + (f" {show(vars(fault), True)}" if vars(fault) else "")
    except Exception:  # the program's own `__str__` is broken
        return show(fault.args, True)


class Watcher:
    def __init__(self) -> None:
        self.wording: list[str] = []
        """Prompts that are not shown, and the messages of exceptions that a later call outlived."""
        self.reason = ""
        """The message or the exit status that it failed with."""
        self.on_purpose = False
        self.texts: list[str] = []
        self._results: list[object] = []
        self._arguments: list[tuple[object, str]] = []
        self._storage = Storage()
        self._modules: list[tuple[dict[str, Any], dict[str, tuple[object, str]]]] = []
        vars(builtins).update(
            __argument__=self.argument, __value__=self.value, __raised__=self.raised
        )

    def loaded(self, namespaces: list[dict[str, Any]]) -> None:
        """The program has been imported, and no call has been made."""
        self._modules = [(namespace, variables(namespace)) for namespace in namespaces]

    def argument(self, value: object) -> object:
        self._arguments.append((value, show(value, True)))
        self._storage.given(f"argument {len(self._arguments)}", value)
        return value

    def value(self, value: object) -> None:
        self._results.append(value)
        self.texts.append(show(value, True))

    def raised(self, fault: Exception) -> bool:
        """What the program raises in so many words is its answer, and the next call is made."""
        if isinstance(fault, AssertionError) or not is_deliberate(fault):
            return False
        self.texts.append(f"<raised {type(fault).__name__}>")
        self.wording.append(_message(fault))
        return True

    def failed(self, fault: BaseException, status: int) -> None:
        is_exit = isinstance(fault, SystemExit)
        self.reason = str(status) if is_exit else _message(fault)
        self.on_purpose = is_exit or is_deliberate(fault)

    def mutations(self) -> str:
        """A line for each argument: what it has become, or nothing if it is as it was."""
        now = [(show(value, True), before) for value, before in self._arguments]
        return "\n".join("" if new == old else new.replace("\n", " ") for new, old in now)

    def storage(self) -> str:
        numbered = len(self._results) > 1
        roots = [
            (f"result {number}" if numbered else "the result", value)
            for number, value in enumerate(self._results, 1)
        ]
        roots += [(f"argument {n}", given[0]) for n, given in enumerate(self._arguments, 1)]
        return "\n".join(self._storage.facts(roots))

    def state(self, made: tuple[str, ...]) -> str:
        """A line for each variable that the calls changed, or with no call, for each there is.

        `made` holds the names in the calls' own code.
        """
        arguments = {id(given[0]) for given in self._arguments}
        lines = []
        for namespace, before in self._modules:
            if not made:
                lines += [f"{name} is {text}" for name, (_, text) in before.items()]
                continue
            now = variables(namespace)
            for name, (_, text) in now.items():
                old, old_text = before.get(name, (None, ""))
                is_given = name in made and (not old_text or id(old) in arguments)
                if text != old_text and not is_given:
                    lines.append(f"{name} becomes {text}")
            lines += [f"{name} becomes undefined" for name in before if name not in now]
        return "\n".join(sorted(lines))
