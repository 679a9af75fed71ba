"""The routes. All but the static files lie under a participant's token."""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from simdm import reports
from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.live import DECISION_MAKER, MOBILE_USERS
from simdm.log import to_json
from simdm.web.guard import Guard
from simdm.web.messages import MESSAGES
from simdm.web.session_thread import SessionThread

STATIC = Path(__file__).with_name("static")
PAGES = {DECISION_MAKER: "interview.html", MOBILE_USERS: "phone.html"}

PATIENCE = 0.4
"""Seconds that a request waits for the next question, before it reports the search's progress."""

# A report's scripts are inline. The sandbox keeps them from the session, and from any network.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; img-src data: blob:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; frame-ancestors 'none'"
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

    return Starlette(
        routes=[
            Route("/", _front_door),
            Route("/s/{token}/", _page),
            Route("/s/{token}/state", _state),
            Route("/s/{token}/solution.json", _solution),
            Route("/s/{token}/report", _report),
            Route("/s/{token}/{kind}", _say, methods=["POST"]),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        middleware=[Middleware(Guard, addresses=addresses)],
        exception_handlers={InputError: lambda _, error: PlainTextResponse(str(error), 400)},
        lifespan=lifespan,
    )


async def _front_door(_request: Request) -> Response:
    return PlainTextResponse("Open the whole link that you were given, or that simdm printed.", 404)


async def _page(request: Request) -> Response:
    return FileResponse(STATIC / PAGES[_session(request).sitting.role])


async def _state(request: Request) -> Response:
    return _json(await _session(request).state(PATIENCE))


async def _say(request: Request) -> Response:
    session, kind = _session(request), request.path_params["kind"]
    if not (schema := MESSAGES[session.sitting.role].get(kind)):
        raise HTTPException(404)
    body = await request.body()
    with explained(kind):
        saved = await session.say(schema.model_validate_json(body))
    return _json({"saved": saved, **await session.state(PATIENCE)})


async def _solution(request: Request) -> Response:
    if not (solution := (await _finished(request)).content.get("solution")):
        raise HTTPException(404)
    return Response(to_json(solution, orjson.OPT_INDENT_2), media_type="application/json")


async def _report(request: Request) -> Response:
    folder = (await _finished(request)).sitting.folder
    # Even the import is slow enough to hold up other participants.
    report = await run_in_threadpool(reports.report, folder)
    return FileResponse(report, headers={"content-security-policy": _REPORT_POLICY})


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
