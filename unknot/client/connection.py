"""JSON over HTTP, tried again while the server is busy or restarting."""

import json
import ssl
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

_TIMEOUT_SECONDS = 60
_PAUSE_SECONDS = 1
_PASSING = (429, 502, 503, 504)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ClientError(Exception):
    """Its message is written for the user. `status` is HTTP's, or 0 if no answer came."""

    def __init__(self, status: int, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        """Seconds after which the same request may work; None if it will not."""


def base_url(url: str) -> str:
    """Also of the web page's address, as it is copied from a browser."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username is not None:
        raise ClientError(400, "a server's address looks like https://unknot.example.edu")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


class _NoRedirects(HTTPRedirectHandler):
    """urllib would take the key along to the other site."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class ServerConnection:
    def __init__(self, url: str, key: str | None, patience: float) -> None:
        self.url, self._patience, self._reached = base_url(url), patience, False
        self._headers = {"Content-Type": "application/json"}
        if key := (key or "").strip():
            if not (key.isascii() and key.isprintable()):
                raise ClientError(401, "the key has a character that no key has; copy it again")
            self._headers["Authorization"] = f"Bearer {key}"
        direct = urlsplit(self.url).hostname in _LOOPBACK
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if direct else None))

    def call(self, path: str, body: object = None, headers: Mapping[str, str] = {}) -> Any:
        """A POST if there is a body. It must be safe to send twice."""
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self.url}/{path}", data, {**self._headers, **headers})
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return self._once(request)
            except ClientError as error:
                if error.retry_after is None or time.monotonic() + error.retry_after > deadline:
                    raise
                time.sleep(error.retry_after)

    def _once(self, request: Request) -> Any:
        try:
            with self._opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
                data = response.read()
        except HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except (OSError, HTTPException, UnicodeError) as error:
            raise self._silence(getattr(error, "reason", error)) from error
        self._reached = True
        try:
            return json.loads(data)
        except ValueError:
            raise ClientError(0, f"{self.url} does not answer as Unknot does") from None

    def _silence(self, reason: object) -> ClientError:
        """A server that was never there is a wrong address, and not worth waiting for."""
        message = f"{self.url} does not answer: {reason}"
        if isinstance(reason, ssl.SSLCertVerificationError):
            message += ". Set SSL_CERT_FILE to your institution's certificates."
        passing = self._reached or isinstance(reason, ConnectionResetError)
        return ClientError(0, message, _PAUSE_SECONDS if passing else None)

    def _refusal(self, error: HTTPError) -> ClientError:
        try:
            detail = str(json.load(error)["detail"])
        except (ValueError, LookupError, TypeError, OSError, HTTPException):
            detail = f"{self.url} answered {error.code} {error.reason}"
        if where := error.headers.get("Location"):
            detail += f", and points to {where}"
        wait = error.headers.get("Retry-After", "")
        pause = max(float(wait), _PAUSE_SECONDS) if wait.isdecimal() else _PAUSE_SECONDS
        return ClientError(error.code, detail, pause if error.code in _PASSING else None)
