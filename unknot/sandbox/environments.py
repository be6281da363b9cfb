"""Where a course's packages for the jail are: in a folder that is found by the course's path."""

import sys
from pathlib import Path

from unknot.core.cache import digest
from unknot.core.settings import SandboxSettings


def environment_of(settings: SandboxSettings, assignment: Path | None) -> Path | None:
    """That of the assignment itself, or of the nearest folder above it that has one."""
    folders = (assignment, *assignment.parents) if assignment else ()
    return next((found for each in folders if (found := place_for(settings, each)).is_dir()), None)


def place_for(settings: SandboxSettings, course: Path) -> Path:
    """Compiled packages suit one version of Python."""
    python = str(settings.python or sys.version_info[:2])
    return settings.environments.expanduser() / digest(str(course), python)[:16]
