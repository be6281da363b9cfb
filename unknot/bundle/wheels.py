"""Unknot and its libraries as wheels, in the versions that run here."""

import csv
import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.shipped import CONFIGS

_WRITTEN_BY_PIP = {"INSTALLER", "REQUESTED", "RECORD", "direct_url.json"}


def gather_wheels(folder: Path, extras: Sequence[str]) -> None:
    """With pip's own wheel, since Debian's and Ubuntu's Python come without it."""
    if find_spec("pip") is None:
        raise InputError("a bundle is gathered with pip; run `python -m ensurepip` first")
    offered = metadata.metadata("unknot").get_all("Provides-Extra", [])
    if unknown := set(extras) - set(offered):  # pip would only warn
        raise InputError(f"there is no extra {min(unknown)!r}; choose from {', '.join(offered)}")
    with tempfile.TemporaryDirectory() as scratch:
        own = _own_wheel(Path(scratch))
        pins = Path(scratch, "pins.txt")
        pins.write_text("\n".join(_pins(extras)))
        wanted = f"{own}[{','.join(extras)}]" if extras else str(own)
        _pip_wheel(folder, "--constraint", str(pins), wanted, "pip")


def _pins(extras: Sequence[str]) -> list[str]:
    """None if vLLM is wanted and not installed: it needs other versions than these."""
    if "gpu" in extras and find_spec("vllm") is None:
        return []
    names = {found.name for found in metadata.distributions()} - {"unknot", "pip"}
    return [f"{name}=={metadata.version(name)}" for name in sorted(filter(None, names))]


def _own_wheel(folder: Path) -> Path:
    if (CONFIGS.parent / "pyproject.toml").is_file():
        _pip_wheel(folder, "--no-deps", str(CONFIGS.parent))
        return next(folder.glob("unknot-*.whl"))
    return repack(metadata.distribution("unknot"), folder)


def repack(installed: metadata.Distribution, folder: Path) -> Path:
    """The wheel that an installed pure-Python package came from, whose source may be gone."""
    stem = f"{installed.name}-{installed.version}"
    files = [
        file
        for file in installed.files or ()
        if file.parts[0] != ".." and file.suffix != ".pyc" and file.name not in _WRITTEN_BY_PIP
    ]
    record = io.StringIO()
    rows = [(f, f"{f.hash.mode}={f.hash.value}" if f.hash else "", f.size) for f in files]
    csv.writer(record).writerows([*rows, (f"{stem}.dist-info/RECORD", "", "")])
    wheel = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file.locate(), file.as_posix())
        archive.writestr(f"{stem}.dist-info/RECORD", record.getvalue())
    return wheel


def _pip_wheel(folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", str(folder)]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-12:])
        raise InputError(
            f"pip could not gather the wheels:\n{said}\nIt needs the package indexes that "
            "Unknot was installed from, such as PIP_EXTRA_INDEX_URL for a CPU build of torch."
        )
