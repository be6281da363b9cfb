"""The web page: static files that hold no data, and call the JSON API as any client does."""

import html
import json
import mimetypes
from collections.abc import Mapping, Sequence
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from unknot.serving.web.client_wheel import WHEEL, client_wheel

_HERE = Path(__file__).parent
# Names carry no version, so browsers ask each time and an upgrade never mixes old with new.
_FRESH = {"Cache-Control": "no-cache"}
# Trusted Types make the browser refuse any text that a script would turn into markup. The editor
# writes a style element of its own.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; "
    "form-action {platforms}; frame-ancestors {platforms}; require-trusted-types-for 'script'"
)


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_FRESH)
        return response


def page(platforms: Sequence[str] = ()) -> Response:
    """Only the sites of `platforms` may frame it, or be sent a form."""
    return FileResponse(_HERE / "index.html", headers=_FRESH | _policy(platforms))


def launch_page(
    step: Mapping[str, object], platforms: Sequence[str], status: int = 200
) -> Response:
    """A step of the way in from a course system. Its script reads `step`."""
    text = (_HERE / "launch.html").read_text().replace("$step", html.escape(json.dumps(step)))
    return HTMLResponse(text, status, _policy(platforms))


def _policy(platforms: Sequence[str]) -> dict[str, str]:
    return {"Content-Security-Policy": _POLICY.format(platforms=" ".join(platforms) or "'none'")}


def mount(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # a browser runs no module of another type

    @app.get("/", include_in_schema=False)
    async def own_page() -> Response:
        return page()

    @app.get("/client/", include_in_schema=False)
    async def links() -> HTMLResponse:
        """What pip's --find-links reads."""
        return HTMLResponse(f'<!doctype html><title>Client</title><a href="{WHEEL}">{WHEEL}</a>')

    @app.get(f"/client/{WHEEL}", include_in_schema=False)
    def wheel() -> Response:
        return Response(client_wheel(), media_type="application/zip")

    app.mount("/assets", GZipMiddleware(_Assets(directory=_HERE / "assets"), compresslevel=4))
