"""The service over HTTP. Calls are answered one at a time, so none sees another half done."""

import asyncio
from hmac import compare_digest
from typing import Any
from urllib.parse import parse_qsl

import orjson
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from simdm.configuration.settings import explained
from simdm.errors import InputError, SimdmError
from simdm.service.calls import CALLS, Call, Reply
from simdm.service.store import SorterStore

MAX_BODY = 1_000_000
PATIENCE = 10
"""The seconds in which a call's body must arrive."""


def service(store: SorterStore, token: str | None) -> Starlette:
    """With a `token`, every call must bear it."""

    async def answer(request: Request) -> Response:
        bearer = request.headers.get("authorization", "").encode()
        if token and not compare_digest(bearer, f"Bearer {token}".encode()):
            raise HTTPException(401, "send the header Authorization: Bearer TOKEN")
        body, path = await _body(request), request.scope["path"]
        try:
            with explained(path[1:]):
                return _response(request, _call(CALLS[path], body).answer(store))
        except SimdmError as error:
            raise HTTPException(400 if isinstance(error, InputError) else 503, str(error)) from None

    routes = [Route(path, answer, methods=["POST"]) for path in CALLS]
    return Starlette(routes=routes, exception_handlers={HTTPException: _refusal})


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async with asyncio.timeout(PATIENCE):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BODY:
                    raise HTTPException(413, f"a call has at most {MAX_BODY:,} bytes.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "the call's body did not arrive.") from None
    return body


def _call(kind: type[Call], body: bytes) -> Call:
    """From a JSON object or, as a shell cannot quote JSON, from a form."""
    try:
        is_json = body.lstrip()[:1] in b"{["
        fields = orjson.loads(body) if is_json else _form(body)
    except ValueError:
        raise InputError("the body is neither a JSON object nor a form, in UTF-8.") from None
    return kind.model_validate(fields, strict=is_json)


def _form(body: bytes) -> dict[str, Any]:
    """`candidates` may be repeated, and context.KEY gives one value of the context."""
    fields: dict[str, Any] = {}
    context: dict[str, str] = {}
    for name, value in parse_qsl(body.decode(), True, True, errors="strict"):
        if name == "candidates":
            fields.setdefault(name, []).append(value)
        elif name.startswith("context."):
            context[name.removeprefix("context.")] = value
        else:
            fields[name] = value
    return fields | ({"context": context} if context else {})


def _response(request: Request, reply: Reply, status: int = 200) -> Response:
    if isinstance(reply, bytes):
        return Response(reply, media_type="application/json")
    if request.headers.get("accept") != "text/plain":
        return Response(orjson.dumps(reply), status, media_type="application/json")
    lines = map(_line, reply.get("items", reply.values()))
    return Response("".join(lines), status, media_type="text/plain")


def _line(entry: Any) -> str:
    """An item, or an explanation as its item, score and strongest reason."""
    if isinstance(entry, dict):
        entry = [entry["item"], f"{entry['score']:.3g}", next(iter(entry["reasons"]), "")]
    cells = [entry] if isinstance(entry, str) else entry
    # Control characters would break the lines, or drive the terminal.
    return "\t".join(cell if cell.isprintable() else repr(cell)[1:-1] for cell in cells) + "\n"


def _refusal(request: Request, error: Any) -> Response:
    known = error.status_code not in (404, 405)
    message = error.detail if known else f"POST to one of {', '.join(CALLS)}."
    return _response(request, {"error": message}, error.status_code)
