"""The routes. All but the static files lie under a participant's token."""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Mount, Route

from simdm import reports
from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.live import DECISION_MAKER, MOBILE_USERS
from simdm.live.phone import PhoneView
from simdm.log import to_json
from simdm.web.guard import Guard
from simdm.web.messages import MESSAGES, Searching
from simdm.web.session_thread import SessionThread

STATIC = Path(__file__).with_name("static")
PAGES = {DECISION_MAKER: "interview.html", MOBILE_USERS: "phone.html"}
# Stated here, as some systems map .js to text/plain, which a browser refuses to run.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

PATIENCE = 0.4
"""Seconds that a request waits for the next question, before it reports the search's progress."""

# A report's scripts are inline. The sandbox keeps them from the session, and from any network.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; img-src data: blob:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; frame-ancestors 'none'"
)
_REPORT_LINKS = (
    '<nav><a href="./">← Back to the session</a>'
    '<a href="report.html">Download this report</a></nav>'
)


def application(
    sessions: Mapping[str, SessionThread], addresses: Collection[str] = ()
) -> Starlette:
    """`sessions` are by token. `addresses` are those, beside this machine's own, that links use."""

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[dict[str, Any]]:
        yield {"sessions": sessions}
        for session in sessions.values():
            session.close()

    routes = [
        Route("/", _front_door),
        Route("/s/{token}", _add_slash),
        Route("/s/{token}/", _page),
        Route("/s/{token}/state", _state),
        Route("/s/{token}/solution.json", _solution),
        Route("/s/{token}/report", _report),
        Route("/s/{token}/report.html", _report_file),
        Route("/s/{token}/matches", _matches, methods=["POST"]),
        Route("/s/{token}/{kind}", _say, methods=["POST"]),
        Route("/static/{name}", _static),
    ]
    # A proxy may strip the path of the public address, or pass it on.
    prefixes = {unquote(urlsplit(address).path) for address in addresses} - {""}
    app = Starlette(
        routes=[*routes, *(Mount(prefix, routes=routes) for prefix in prefixes)],
        middleware=[Middleware(Guard, addresses=addresses)],
        exception_handlers={InputError: lambda _, error: PlainTextResponse(str(error), 400)},
        lifespan=lifespan,
    )
    app.router.redirect_slashes = False
    return app


async def _front_door(_request: Request) -> Response:
    return PlainTextResponse("Open the whole link that you were given, or that simdm printed.", 404)


async def _add_slash(request: Request) -> Response:
    """Relative, so as to keep the scheme, host and path that a proxy has put in front."""
    _session(request)
    return RedirectResponse(f"./{request.path_params['token']}/")


async def _page(request: Request) -> Response:
    return _static_file(PAGES[_session(request).sitting.role])


async def _static(request: Request) -> Response:
    return _static_file(request.path_params["name"])


def _static_file(name: str) -> Response:
    for path in STATIC.iterdir():
        if path.name == name and path.suffix in _TYPES:
            return FileResponse(path, media_type=_TYPES[path.suffix])
    raise HTTPException(404)


async def _state(request: Request) -> Response:
    return _json(await _session(request).state(PATIENCE))


async def _say(request: Request) -> Response:
    session, kind = _session(request), request.path_params["kind"]
    if not (schema := MESSAGES[session.sitting.role].get(kind)):
        raise HTTPException(404)
    try:
        with explained(kind):
            message = schema.model_validate_json(await request.body())
        # During a long search the page is told to send it again, before its request times out.
        is_ready = (await session.state(20 * PATIENCE))["status"] != "working"
        outcome: dict[str, Any] = {"saved": is_ready and await session.say(message)}
    except InputError as error:
        outcome = {"saved": False, "refusal": str(error)}
    return _json(outcome | await session.state(PATIENCE))


async def _matches(request: Request) -> Response:
    with explained("matches"):
        query = Searching.model_validate_json(await request.body()).query
    view = await _session(request).view_at_rest()
    return _json(view.matches(query) if isinstance(view, PhoneView) else [])


async def _solution(request: Request) -> Response:
    if not (solution := (await _finished(request)).content.get("solution")):
        raise HTTPException(404)
    return Response(to_json(solution, orjson.OPT_INDENT_2), media_type="application/json")


async def _report(request: Request) -> Response:
    html = (await _written_report(request)).read_text("utf-8")
    linked = html.replace("<main>", f"<main>{_REPORT_LINKS}", 1)
    return HTMLResponse(linked, headers={"content-security-policy": _REPORT_POLICY})


async def _report_file(request: Request) -> Response:
    report = await _written_report(request)
    return FileResponse(report, media_type=_TYPES[".html"], filename=report.name)


async def _written_report(request: Request) -> Path:
    # In a thread, as drawing it would hold up other participants.
    return await run_in_threadpool(reports.report, (await _finished(request)).sitting.folder)


def _session(request: Request) -> SessionThread:
    if not (session := request.state.sessions.get(request.path_params["token"])):
        raise HTTPException(404, "No session has this link. Check that you have all of it.")
    return session


async def _finished(request: Request) -> SessionThread:
    session = _session(request)
    if (await session.state(10 * PATIENCE))["status"] != "finished":
        raise HTTPException(404, "The session has not finished.")
    return session


def _json(content: Any) -> Response:
    return Response(to_json(content), media_type="application/json")
