"""Unknot's own files. Two folders sit beside the package in a checkout, inside it in a wheel."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent
_DECIDING = (
    *("core", "program", "change", "course", "sandbox", "gate", "peers", "loop"),
    *("clones", "explain", "refactor", "repair"),
)

CONFIGS = _ROOT / "configs"
EXAMPLES = _ROOT / "examples"


@cache
def fingerprint() -> str:
    """Changes with the code that judges and suggests, so an upgrade reuses no stale answer."""
    files = [path for part in _DECIDING for path in (_PACKAGE / part).rglob("*.*")]
    kept = sorted(path for path in [*files, *CONFIGS.glob("*.*")] if path.suffix != ".pyc")
    return hashlib.sha256(b"".join(path.read_bytes() for path in kept)).hexdigest()
