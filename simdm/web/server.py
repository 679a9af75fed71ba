"""Listening on a port, and the address that links then have."""

import os
import socket
from urllib.parse import quote, urlsplit

import uvicorn
from starlette.types import ASGIApp

from simdm.errors import InputError

_PORTS = {"http": 80, "https": 443}


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None
    # Without this, which connections inherit, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(host: str, port: int, url: str | None) -> str:
    """What links begin with."""
    if url is not None:
        return _as_browsers_spell(url)
    if host in ("", "0.0.0.0", "::"):
        raise InputError(f"--host {host} listens everywhere. Give --url, the address for links.")
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _as_browsers_spell(url: str) -> str:
    """The host in lower-case ASCII, and no default port, as in a request's Host and Origin."""
    try:
        parts = urlsplit(url)
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        name = ""
    if not name or parts.scheme not in _PORTS or parts.query or parts.fragment or parts.username:
        raise InputError(f"--url: expected one such as https://lab.example.org, not {url!r}.")
    host = f"[{name}]" if ":" in name else name
    host += "" if port in (None, _PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{quote(parts.path.rstrip('/'), safe='/%')}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until interrupted."""
    config = uvicorn.Config(
        app,
        http="h11",  # Unlike httptools, it limits the size of headers.
        ws="none",
        access_log=False,  # Paths hold tokens.
        log_level="warning",
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])
