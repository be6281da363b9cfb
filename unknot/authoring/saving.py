"""Writing several files of an assignment."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from unknot.core.errors import InputError


def save(files: Mapping[Path, bytes]) -> None:
    """None takes its place until all are written, so a full disk leaves no half of a test."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in files}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise InputError(f"cannot write {path}: it is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(files[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
