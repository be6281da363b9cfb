"""Findings as a SARIF 2.1.0 log, which code review tools read."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from unknot import __version__
from unknot.clones.groups import CloneGroup, Fragment
from unknot.core.errors import InputError
from unknot.core.writing import check_replaceable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_RULE = {
    "id": "duplicate-code",
    "shortDescription": {"text": "Duplicated statements"},
    "fullDescription": {"text": "A run of statements stands in several places."},
    "help": {"text": "Make the copies one function: `unknot clones --extract` shows how."},
}


def sarif(findings: Sequence[CloneGroup], unread: Sequence[str]) -> dict[str, Any]:
    """`unread` says which files were left out, and why."""
    notices = [{"level": "warning", "message": _message(text)} for text in unread]
    run = {
        "tool": {"driver": {"name": "unknot", "version": __version__, "rules": [_RULE]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": [_result(finding) for finding in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def check_log_file(file: Path) -> None:
    """Raises `InputError` unless a log may be written to `file`."""
    # After `--sarif *.py` this is the first source file, which may be an empty `__init__.py`.
    if file.suffix.lower() == ".py":
        raise InputError(f"--sarif needs a name for the log, and {file} is a Python file's name")
    check_replaceable(file, _is_log)


def _is_log(file: Path) -> bool:
    return bool(json.loads(file.read_bytes())["runs"][0]["tool"]["driver"]["name"] == "unknot")


def _result(finding: CloneGroup) -> dict[str, Any]:
    first, *others = finding.fragments
    links = ", ".join(f"[copy {number}]({number})" for number in range(2, len(others) + 2))
    return {
        "ruleId": _RULE["id"],
        "level": "warning" if finding.recommended else "note",
        "message": _message(f"{finding.headline}: this, {links}. {' '.join(finding.reasons)}"),
        "locations": [_location(first)],
        "relatedLocations": [{"id": n, **_location(each)} for n, each in enumerate(others, 2)],
        "properties": {"kind": finding.kind, "recommended": finding.recommended},
    }


def _message(text: str) -> dict[str, str]:
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(fragment: Fragment) -> dict[str, Any]:
    """Relative to the working folder if it lies there, since review tools look in the checkout."""
    path = Path(fragment.file).absolute()
    inside = path.is_relative_to(Path.cwd()) and ".." not in path.parts
    uri = quote(os.fsencode(path.relative_to(Path.cwd()).as_posix())) if inside else ""
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": uri or path.resolve().as_uri()},
            "region": {"startLine": fragment.start, "endLine": fragment.end},
        }
    }
