"""Platforms' addresses. They go into headers and redirects, so only plain ones are taken."""

import re
from urllib.parse import urlsplit

_ADDRESS = re.compile(
    r"(https://[a-z0-9.-]+|http://(localhost|127\.0\.0\.1))(:\d{1,5})?([/?][!-~]*)?", re.IGNORECASE
)


def web_address(text: str) -> str:
    if not (text.isascii() and _ADDRESS.fullmatch(text)):
        raise ValueError("give an address that starts with https://")
    return text


def origin_of(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.lower()}".removesuffix(":443")
