"""Runs a doctest's examples as the interactive interpreter does. The host knows the answers."""

from __future__ import annotations

import io
import sys

from . import runner


def run(
    program: runner.LoadedProgram, job: runner.Plain, namespace: dict[str, runner.Plain]
) -> None:
    if job["imports_it"] and not program.cells:
        del sys.modules[program.module]
        program.hook_prelude()
        scope = {"__name__": "__main__"}
    else:
        scope = program.start(namespace, job["cells"], job["until"])
        scope = scope if program.cells or job["until"] else dict(scope)
    for source in job["sources"]:
        shown, raised, trace = io.StringIO(), "", ""
        usual, sys.stdout = sys.stdout, shown
        try:
            exec(_compiled(source, job["echoes_inside"]), scope)
        except MemoryError:
            raise
        except BaseException as fault:
            raised, trace = _described(fault)
        finally:
            sys.stdout = usual
        runner.report("shown", shown.getvalue(), "")
        runner.report("raised", raised, trace)


def _compiled(source: str, echoes_inside: bool) -> runner.Plain:
    """Python's prompt also shows the values of expressions inside a loop, and ok does not."""
    try:
        compile(source, "<test>", "single" if echoes_inside else "eval", 0, True)
    except SyntaxError:
        if not echoes_inside:
            return compile(source, "<test>", "exec", 0, True)
    return compile(source, "<test>", "single", 0, True)


def _described(fault: BaseException) -> tuple[str, str]:
    import traceback

    fault.__traceback__ = fault.__traceback__ and fault.__traceback__.tb_next
    last = traceback.format_exception_only(fault)
    message = last[-1] if isinstance(fault, SyntaxError) else "".join(last)
    return message, "".join(traceback.format_exception(fault))


runner.KINDS["doctest"] = run
