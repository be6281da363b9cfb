"""The command line. Commands import their work when they run, so that `--help` is instant."""

import os
import signal
import sys
from typing import Annotated

import typer

from unknot import __version__
from unknot.cli import (
    administering,
    authoring,
    bundling,
    checking,
    deduplicating,
    editing,
    evaluating,
    explaining,
    feedback,
    importing,
    packaging,
    refactoring,
    repairing,
    running,
    slimming,
    tuning,
)
from unknot.cli.options import Exit, complain, expanded, fault_report
from unknot.cli.remote import login, or_on_a_server
from unknot.core.errors import InputError, UnknotError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("demo")(expanded(refactoring.demo))
app.command("refactor")(or_on_a_server(expanded(refactoring.refactor)))
app.command("repair")(or_on_a_server(expanded(repairing.repair)))
app.command("judge")(or_on_a_server(checking.judge))
app.command("verify")(or_on_a_server(checking.verify))
app.command("explain")(explaining.explain)
app.command("metrics")(checking.metrics)
app.command("clones")(deduplicating.clones)
app.command("slim")(slimming.slim)
app.command("init")(authoring.init)
app.command("packages")(packaging.packages)
app.command("record")(authoring.record)
app.command("check")(authoring.check)
app.command("level")(authoring.level)
app.command("import")(importing.import_course)
app.command("feedback")(expanded(feedback.feedback))
app.command("eval")(expanded(evaluating.evaluate))
app.command("compare")(evaluating.compare)
app.command("mine")(expanded(tuning.mine))
app.command("finetune")(expanded(tuning.finetune))
app.add_typer(tuning.adapters, name="adapters")
app.command("serve")(expanded(running.serve))
app.command("lsp")(expanded(editing.lsp))
app.command("login")(login)
app.command("bundle")(expanded(bundling.bundle))
app.add_typer(administering.app, name="admin")
app.command("doctor")(expanded(running.doctor))
app.command("selftest")(expanded(running.selftest))


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"unknot {__version__}")
        raise typer.Exit


@app.callback()
def _unknot(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Show students a simpler version of their own Python program.

    Exit status: 0 done, 1 the answer is no, 2 bad input, 3 no working sandbox or engine.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clear up as after Ctrl-C
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="unknot")
    except UnknotError as error:
        complain(error)
        sys.exit(Exit.BAD_INPUT if isinstance(error, InputError) else Exit.BROKEN)
    except SystemExit as stop:
        if stop.code == Exit.INTERRUPTED:  # jails and engine are closed; wait for no download
            sys.stdout.flush()
            os._exit(Exit.INTERRUPTED)
        raise
    except Exception as error:
        complain(fault_report(error))
        sys.exit(Exit.BROKEN)
