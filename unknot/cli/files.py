"""Runs a command over its files. One bad file is named and stops no other."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import typer

from unknot.cli.options import Exit, complain, fault_report
from unknot.core.errors import InputError, UnknotError
from unknot.core.parallel import in_order

R = TypeVar("R")


class _Fault(str):
    """What to say of a fault of Unknot's own."""


def for_each(
    files: Sequence[Path], work: Callable[[Path], R], show: Callable[[Path, R], bool], threads: int
) -> None:
    """`show` prints a result and says whether the answer is yes. Exits with the worst status."""

    def attempt(file: Path) -> R | InputError | _Fault:
        try:
            return work(file)
        except InputError as error:
            return error
        except UnknotError:
            raise
        except Exception as error:
            return _Fault(fault_report(error))

    status = Exit.DONE
    for file, result in zip(files, in_order(attempt, files, threads), strict=True):
        if isinstance(result, _Fault):
            complain(f"{file}: {result}")
            status = Exit.BROKEN
            continue
        try:
            if isinstance(result, InputError):
                raise result
            status = max(status, Exit.DONE if show(file, result) else Exit.NO)
        except InputError as error:
            complain(error if str(file) in str(error) else f"{file}: {error}")
            status = max(status, Exit.BAD_INPUT)
    raise typer.Exit(status)
