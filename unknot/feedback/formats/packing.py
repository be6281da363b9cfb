"""Text and files as the bytes that a format writes."""

import io
import zipfile
from collections.abc import Iterable

OutputFile = tuple[str, bytes]
"""A path, and the content."""


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def zipped(files: Iterable[OutputFile]) -> bytes:
    """The same files give the same bytes. A name that is not ASCII is marked as UTF-8."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(encoded(name).decode())
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
