"""Refusing requests from other sites, for other host names, or of too great a size."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 65_536
"""Room for a revision of the most answers that a scenario allows."""

_LOCAL = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",  # The address holds the token.
    "x-content-type-options": "nosniff",
}


class Guard:
    """Middleware. Checking the host name stops a site that points its own name at this machine."""

    def __init__(self, app: ASGIApp, addresses: Collection[str] = ()) -> None:
        self._app = app
        self._names = {*_LOCAL, *(urlsplit(address).hostname for address in addresses)}
        self._origins = {"{}://{}".format(*urlsplit(address)) for address in addresses}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = scope["type"] == "http" and self._refusal(Headers(scope=scope), scope["method"])
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, method: str) -> Response | None:
        host = headers.get("host", "")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if name.strip("[]").lower() not in self._names:
            return PlainTextResponse("This server does not answer to that host name.", 400)
        if headers.get("origin") not in (None, f"http://{host}", *self._origins):
            return PlainTextResponse("Requests from another site are refused.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("A request must state its length.", 411)
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return PlainTextResponse(f"A request may hold at most {MAX_BODY:,} bytes.", 413)
        # Unlike a form, JSON cannot be posted from another site without the server's consent.
        if method == "POST" and headers.get("content-type", "").split(";")[0] != "application/json":
            return PlainTextResponse("Expected application/json.", 415)
        return None
