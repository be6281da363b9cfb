"""The client as a wheel, so that students can install it with no clone and no package index."""

import base64
import hashlib
import io
import zipfile
from functools import cache
from pathlib import Path

from unknot import __version__, client

_STEM = f"unknot_client-{__version__}"
WHEEL = f"{_STEM}-py3-none-any.whl"
# What a build of client/pyproject.toml says.
_METADATA = {
    "METADATA": "Metadata-Version: 2.1\nName: unknot-client\n"
    f"Version: {__version__}\nLicense: Apache-2.0\nRequires-Python: >=3.11\n",
    "WHEEL": "Wheel-Version: 1.0\nGenerator: unknot\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "entry_points.txt": "[console_scripts]\nunknot-client = unknot_client.__main__:main\n",
}


@cache
def client_wheel() -> bytes:
    sources = sorted(Path(client.__file__).parent.glob("*.*"))
    files = {f"unknot_client/{path.name}": path.read_bytes() for path in sources}
    files |= {f"{_STEM}.dist-info/{name}": text.encode() for name, text in _METADATA.items()}
    record = f"{_STEM}.dist-info/RECORD"
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
