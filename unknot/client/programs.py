"""A student's file, read as Python reads it and written back in the same encoding."""

import io
import tokenize
from dataclasses import dataclass
from pathlib import Path

from .connection import ClientError

_MOST_KIB = 64


@dataclass(frozen=True)
class Program:
    path: Path
    code: str
    """With its byte order mark and line ends, which the server's answer keeps."""
    encoding: str

    @classmethod
    def read(cls, path: Path) -> "Program":
        try:
            with path.open("rb") as file:
                data = file.read(_MOST_KIB * 1024 + 1)
            if len(data) > _MOST_KIB * 1024:
                raise ClientError(413, f"it is larger than the limit of {_MOST_KIB} KiB")
            encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
            return cls(path, data.decode(encoding), encoding)
        except OSError as error:
            raise ClientError(400, f"cannot read it: {error.strerror}") from error
        except (SyntaxError, UnicodeError, LookupError) as error:
            message = f"it is not in an encoding that Python reads ({error}); save it as UTF-8"
            raise ClientError(400, message) from error

    def replace(self, code: str) -> None:
        if Program.read(self.path) != self:
            raise ClientError(400, "it has changed meanwhile, so it is left as it is")
        target = self.path.resolve()
        draft = target.with_name(f".{target.name}.unknot")
        try:
            draft.write_bytes(code.encode(self.encoding))
            draft.chmod(target.stat().st_mode)
            draft.replace(target)
        except (OSError, UnicodeError) as error:
            draft.unlink(missing_ok=True)
            raise ClientError(400, f"cannot write it: {error}") from error
