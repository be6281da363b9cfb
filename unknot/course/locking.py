"""One writer at a time for an assignment's folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unknot.core.writing import locked


@contextmanager
def assignment_lock(folder: Path) -> Iterator[None]:
    """Hold this from reading an assignment until the change to it is written. It is not reentrant.

    The lock file is hidden and lies beside the folder, so the folder need not exist yet and may be
    replaced meanwhile. Where its parent is read-only it cannot be replaced, and holds the file.
    """
    folder = folder.resolve()
    inside = folder.is_dir() and not os.access(folder.parent, os.W_OK)
    with locked((folder if inside else folder.parent) / f".{folder.name[:50].lower()}.lock"):
        yield
