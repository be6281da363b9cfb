"""The Python that runs in the jail, and the least of the host that it needs."""

import json
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unknot.core.errors import SandboxError

_LOCALES = Path("/usr/lib/locale")
_ASK = """
import json, sys, sysconfig, site
assert sys.version_info >= (3, 11), "it is older than Python 3.11"
print(json.dumps([sys._base_executable, sys.base_prefix, sysconfig.get_path("stdlib"),
                  sys.version, site.getsitepackages()]))
"""


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    prefix: Path
    stdlib: Path
    version: str
    packages: tuple[Path, ...] = ()

    @classmethod
    def find(cls, python: Path | None) -> "Interpreter":
        """The named interpreter with its packages, or else this one without any."""
        if python is None:
            base = getattr(sys, "_base_executable", sys.executable)
            found = [base, sys.base_prefix, sysconfig.get_path("stdlib"), sys.version]
            packages: list[str] = []
        else:
            *found, packages = _ask(python)
        executable, prefix, stdlib = (Path(path).resolve() for path in found[:3])
        folders = tuple(Path(path).resolve() for path in packages if Path(path).is_dir())
        return cls(executable, prefix, stdlib, found[3], folders)

    @property
    def mounts(self) -> list[Path]:
        multiarch = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "none")
        system = multiarch if multiarch.is_dir() else Path("/usr/lib")
        libraries = [system, Path("/", *system.parts[2:]), Path("/lib64"), Path("/usr/lib64")]
        own = self.stdlib if self.prefix == Path("/usr") else self.stdlib.parent
        paths = [
            *libraries,
            *Path("/lib").glob("ld-*"),
            _LOCALES,
            own,
            self.executable,
            *self.packages,
        ]
        return [path for path in dict.fromkeys(paths) if path.exists()]

    @property
    def masked(self) -> list[Path]:
        """Installed packages that the mounts would show although they were not asked for."""
        folders = (self.stdlib / "site-packages", self.stdlib / "dist-packages")
        return [path for path in folders if path.is_dir() and path not in self.packages]

    @property
    def environment(self) -> dict[str, str]:
        """Without /proc and its cache, the loader cannot find these by itself."""
        return {
            "LD_LIBRARY_PATH": in_jail(self.stdlib.parent),
            "LD_ORIGIN_PATH": in_jail(self.executable.parent),
        }


def in_jail(path: Path) -> str:
    """Where the jail has this path of the host. Its own `/tmp` and `/io` are the program's."""
    return f"/opt/host{path}" if path.parts[1:2] in (("tmp",), ("io",)) else str(path)


def _ask(python: Path) -> list[Any]:
    try:
        done = subprocess.run([python, "-I", "-c", _ASK], capture_output=True, timeout=60)
        return list(json.loads(done.stdout))
    except (OSError, subprocess.TimeoutExpired, ValueError) as error:
        raise SandboxError(
            f"the sandbox settings name {python}, which is not a working Python 3.11 or newer"
        ) from error
