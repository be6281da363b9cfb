"""JSON over HTTP, with a deadline, bounded retries, and a way for the caller to give up."""

import json
import ssl
from collections.abc import Callable
from concurrent.futures import wait
from functools import cache
from typing import TypeVar

import anyio
import httpx
from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel, ValidationError
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential

from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError
from unknot.engine.base import TICK_SECONDS
from unknot.engine.models import gist

_CONNECT_SECONDS = 5
_TRANSIENT = {408, 429, 500, 502, 503, 504}

Reply = TypeVar("Reply", bound=BaseModel)


class RefusedError(EngineError):
    """The server answered with an error status."""

    def __init__(self, url: str, response: httpx.Response) -> None:
        self.status = response.status_code
        self.reason = " ".join(response.text.split())[:500]
        hint = "; check engine.api_key" if self.status in (401, 403) else ""
        super().__init__(f"the engine at {url} answered {self.status}: {self.reason}{hint}")


class Connection:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        try:
            self._base = httpx.URL(f"{settings.url}/")
        except httpx.InvalidURL as error:
            raise EngineError(f"engine.url cannot be used: {error}") from error
        self.url = str(self._base.copy_with(userinfo=b"")).rstrip("/")
        """For messages: it shows no password."""

    def read(self, reply: type[Reply], content: bytes) -> Reply:
        try:
            return reply.model_validate_json(content)
        except ValidationError as error:
            raise EngineError(
                f"the server at {self.url} does not answer as the OpenAI API does; "
                "its base URL usually ends in /v1"
            ) from error

    def call(self, path: str, body: object, waiting: Callable[[], None]) -> bytes:
        """GETs, or POSTs `body`. If `waiting` raises we hang up, which makes vLLM stop work."""
        with start_blocking_portal() as portal:
            future = portal.start_task_soon(self._call, path, body)
            while not wait([future], TICK_SECONDS).done:
                waiting()
            return future.result()

    async def _call(self, path: str, body: object) -> bytes:
        attempts = AsyncRetrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(1 + self._settings.retries),
            wait=wait_exponential(0.25, max=8),
            reraise=True,
        )
        try:
            with anyio.fail_after(self._settings.timeout):
                return await attempts(self._attempt, path, body)
        except TimeoutError as error:
            raise EngineError(
                f"the engine at {self.url} did not answer within {self._settings.timeout:g} s; "
                "raise engine.timeout if it is only slow"
            ) from error
        except httpx.HTTPError as error:
            raise EngineError(f"cannot reach the engine at {self.url}: {gist(error)}") from error

    async def _attempt(self, path: str, body: object) -> bytes:
        headers = {"Content-Type": "application/json"}
        if key := self._settings.api_key:
            headers["Authorization"] = f"Bearer {key.get_secret_value()}"
        async with httpx.AsyncClient(
            base_url=self._base,
            headers=headers,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            verify=_certificates(),
            trust_env=False,  # students' code goes to the engine, never to a proxy
        ) as client:
            if body is None:
                response = await client.get(path)
            else:
                response = await client.post(path, content=json.dumps(body))
        if not response.is_success:
            raise RefusedError(self.url, response)
        return response.content


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, RefusedError):
        return error.status in _TRANSIENT
    return isinstance(error, httpx.TransportError)


@cache
def _certificates() -> ssl.SSLContext:
    return ssl.create_default_context()
