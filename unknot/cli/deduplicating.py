"""`unknot clones`."""

import gc
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli.options import AsJson, Exit, complain, option, printable, say, say_json
from unknot.core.errors import InputError
from unknot.core.writing import write_file

if TYPE_CHECKING:
    from unknot.clones import CloneGroup, Declined, Extraction
    from unknot.clones.project_files import ProjectFiles


def clones(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Python files, or folders of them.")
    ],
    every: Annotated[
        bool, option("--all", None, "Also list duplicates that are not worth extracting.")
    ] = False,
    whole: Annotated[
        bool, option("--project", None, "Look for their copies in the whole project.")
    ] = False,
    check: Annotated[
        bool, option("--check", None, "Exit with 1 if an extraction is recommended.")
    ] = False,
    extract: Annotated[
        str | None,
        option("--extract", "N|all", "Make a function of group N, or of each recommended."),
    ] = None,
    name: Annotated[str | None, option("--name", "NAME", "The name of that function.")] = None,
    write: Annotated[
        bool, option("--write", None, "Save the extraction. Otherwise it prints a diff.")
    ] = False,
    sarif: Annotated[
        Path | None, option("--sarif", "FILE", "Write a SARIF log; - prints it.")
    ] = None,
    as_json: AsJson = False,
    config: Annotated[
        Path | None, option("--config", "FILE", "An unknot.toml or pyproject.toml.")
    ] = None,
) -> None:
    """Find duplicated statements, and make one function of those that are worth it."""
    from unknot.clones.project import find_project
    from unknot.clones.project_files import ProjectFiles
    from unknot.clones.sarif import check_log_file

    if (write and not extract) or (name is not None and extract in (None, "all")):
        raise InputError("--write needs --extract, and --name needs --extract N")
    if sarif and (extract or (as_json and str(sarif) == "-")):
        raise InputError("--sarif cannot go with --extract, nor --sarif - with --json")
    if sarif and str(sarif) != "-":
        check_log_file(sarif)
    gc.disable()  # the index only grows, and each collection would walk all of it
    files = ProjectFiles(find_project(paths[0], config, Path.cwd() if whole else None))
    files.add(paths)
    asked, unread = set(files.index.files), dict(files.unread)
    if whole:
        files.add([Path(os.path.relpath(files.project.root))])
    for why in unread.values():
        complain(f"left out: {why}")
    touching = asked if whole else None
    if extract:
        gc.enable()
        status = _extract(files, touching, extract, name, write, as_json)
    else:
        findings = files.index.findings(touching)
        if sarif:
            _write_sarif(sarif, [f for f in findings if f.recommended or every], [*unread.values()])
        if str(sarif) != "-":
            _list(findings, len(asked), every, as_json)
        status = Exit.NO if check and any(each.recommended for each in findings) else Exit.DONE
    raise typer.Exit(Exit.BAD_INPUT if unread.keys() & map(str, paths) else status)


def _list(findings: "list[CloneGroup]", files: int, every: bool, as_json: bool) -> None:
    for number, finding in enumerate(findings, 1):
        if as_json:
            say_json(finding, group=number)
        elif finding.recommended or every:
            advice = "extract" if finding.recommended else "leave"
            say(f"Group {number}: {finding.headline}: {advice}")
            say("".join(f"  {line}\n" for line in (*finding.fragments, *finding.reasons)))
    if not as_json:
        worth = sum(finding.recommended for finding in findings)
        say(f"Files: {files}. Groups of duplicates: {len(findings)}. Worth extracting: {worth}.")
        if worth:
            say("`--extract N` shows a group as one function.")
        if worth < len(findings) and not every:
            say("`--all` lists the other groups.")


def _write_sarif(file: Path, findings: "list[CloneGroup]", unread: list[str]) -> None:
    from unknot.clones.sarif import sarif

    text = json.dumps(sarif(findings, unread), indent=1)
    if str(file) == "-":
        typer.echo(text)
    else:
        write_file(file, text + "\n")


def _extract(
    files: "ProjectFiles",
    touching: set[str] | None,
    which: str,
    name: str | None,
    write: bool,
    as_json: bool,
) -> Exit:
    from unknot.change.diffs import diff
    from unknot.clones import Extraction
    from unknot.clones.extract_all import extract_all

    if which == "all":
        outcomes = list(extract_all(files.index, files.context(), touching))
    else:
        outcomes = [_one(files, files.index.findings(touching), which, name)]
    done = [outcome for _, outcome in outcomes if isinstance(outcome, Extraction)]
    changed = {file: code for each in done for file, code in each.files.items()}
    if write:
        files.save(changed)
    for finding, outcome in outcomes:
        _report(finding, outcome, as_json)
    if not write and not as_json:
        for file, code in changed.items():
            say(diff(files.original(file), code, (file, file)).removesuffix("\n"))
    if not as_json:
        then = "Run your tests." if write else "`--write` saves it."
        typer.echo(f"No test has checked this. {then}" if done else "Nothing extracted.", err=True)
    return Exit.DONE if done or not outcomes else Exit.NO


def _one(
    files: "ProjectFiles", findings: "list[CloneGroup]", which: str, name: str | None
) -> "tuple[CloneGroup, Extraction | Declined]":
    from unknot.clones import Declined, extract_finding

    finding = {str(number): each for number, each in enumerate(findings, 1)}.get(which)
    if finding is None:
        raise InputError(f"there is no group {which!r}: these files have {len(findings)}")
    try:
        return finding, extract_finding(files.context() | files.index.files, finding, name)
    except Declined as refusal:
        return finding, refusal


def _report(finding: "CloneGroup", outcome: "Extraction | Declined", as_json: bool) -> None:
    if isinstance(outcome, Exception):
        told: dict[str, object] = {"extraction": None, "declined": str(outcome)}
        line = f"Declined: {outcome}."
    else:
        told = {"extraction": asdict(outcome), "declined": None}
        line = f"Extracted `{outcome.name}` from {', '.join(map(str, outcome.fragments))}."
    if as_json:
        say_json(finding, **told)
    else:
        typer.echo(printable(line), err=True)
