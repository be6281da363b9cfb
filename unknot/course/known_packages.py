"""Packages that courses commonly use, by the names that they are imported by."""

import re
from pathlib import Path

from unknot.core.files import read_toml

_TABLE = read_toml(Path(__file__).with_name("packages.toml"))
BY_IMPORT: dict[str, str] = {name: name for name in _TABLE["same"]} | _TABLE["other"]
HELPERS: dict[str, list[str]] = _TABLE["helpers"]
NOT_FOR_PROGRAMS = re.compile(_TABLE["tools"])
