"""A student's file, read as Python reads it and written back in the same encoding."""

import io
import shutil
import tokenize
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .client import Client
from .connection import ClientError

_MOST_KIB, _MOST_NOTEBOOK_KIB = 64, 32 * 1024


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


@dataclass(frozen=True)
class ProgramFile:
    path: Path
    code: str
    """With its byte order mark and line ends, which the server's answer keeps."""
    encoding: str

    @classmethod
    def read(cls, path: Path) -> "ProgramFile":
        most = _MOST_NOTEBOOK_KIB if is_notebook(path) else _MOST_KIB
        try:
            with path.open("rb") as file:
                data = file.read(most * 1024 + 1)
            if len(data) > most * 1024:
                raise ClientError(413, f"it is larger than the limit of {most} KiB")
            encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
            return cls(path, data.decode(encoding), encoding)
        except OSError as error:
            raise ClientError(400, f"cannot read it: {error.strerror}") from error
        except (SyntaxError, UnicodeError, LookupError) as error:
            message = f"it is not in an encoding that Python reads ({error}); save it as UTF-8"
            raise ClientError(400, message) from error

    def program(self, client: Client) -> str:
        return client.program_in(self.code) if is_notebook(self.path) else self.code

    def replace(self, code: str) -> Path:
        """Saves `code` in its place. The answer is where a copy of the old text is."""
        if ProgramFile.read(self.path) != self:
            raise ClientError(400, "it has changed meanwhile, so it is left as it is")
        target = self.path.resolve()
        try:
            data, copy = code.encode(self.encoding), self._keep_copy()
            with TemporaryDirectory(prefix=".unknot-", dir=target.parent) as folder:
                (draft := Path(folder, target.name)).write_bytes(data)
                shutil.copymode(target, draft)
                draft.replace(target)
        except (OSError, UnicodeError) as error:
            raise ClientError(400, f"cannot write it: {error}") from error
        return copy

    def _keep_copy(self) -> Path:
        """As NAME.orig, or else NAME.orig.2 and so on."""
        copy, number = Path(f"{self.path}.orig"), 1
        while copy.exists() or copy.is_symlink():
            number += 1
            copy = Path(f"{self.path}.orig.{number}")
        copy.touch(0o600, exist_ok=False)
        copy.write_bytes(self.path.read_bytes())
        shutil.copymode(self.path, copy)
        return copy
