"""Runs a doctest's examples as the interactive interpreter does. The host knows the answers."""

from __future__ import annotations

import io
import sys

from . import runner


def run(
    program: runner.LoadedProgram, job: tuple[list[str], bool], namespace: dict[str, runner.Plain]
) -> None:
    sources, imports_it = job
    if imports_it:
        del sys.modules[program.module]
        program.hook_prelude()
        scope = {"__name__": "__main__"}
    else:
        scope = dict(program.start(namespace))
    for source in sources:
        shown, raised, trace = io.StringIO(), "", ""
        usual, sys.stdout = sys.stdout, shown
        try:
            exec(compile(source, "<test>", "single", 0, True), scope)
        except MemoryError:
            raise
        except BaseException as fault:
            raised, trace = _described(fault)
        finally:
            sys.stdout = usual
        runner.report("shown", shown.getvalue(), "")
        runner.report("raised", raised, trace)


def _described(fault: BaseException) -> tuple[str, str]:
    import traceback

    fault.__traceback__ = fault.__traceback__ and fault.__traceback__.tb_next
    last = traceback.format_exception_only(fault)
    message = last[-1] if isinstance(fault, SyntaxError) else "".join(last)
    return message, "".join(traceback.format_exception(fault))


runner.KINDS["doctest"] = run
