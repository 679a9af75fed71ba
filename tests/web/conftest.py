import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

FLATS = """\
[problem]
name = "table"
names = ["Rent", "Size <img src=x onerror=alert(1)>"]
units = ["€", "m²"]
maximize = [false, true]
labels = ["<b>Attic</b>", "[red]Loft", "Studio\\u001b[2J", "Mews", "Barn", "Villa"]
values = [[500, 20], [700, 45], [900, 62], [1200, 80], [1600.5, 95], [24995, 104]]

[search]
generations = 12

[interactions]
count = 4
"""


@pytest.fixture
def flats(tmp_path):
    """A scenario whose names would do harm if they were not kept as text."""
    path = tmp_path / "flats.toml"
    path.write_text(FLATS, encoding="utf-8")
    return str(path)


@pytest.fixture
def serve(tmp_path):
    """Start `simdm serve` in a process of its own. Gives the process and its first link."""
    pytest.importorskip("uvicorn")
    with ExitStack() as stack:

        def start(scenario, *more, port=0, out="run"):
            options = ["--port", str(port), "--out", str(tmp_path / out), *more]
            command = [sys.executable, "-m", "simdm", "serve", scenario, *options]
            server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(server.kill)
            return server, server.stdout.readline().decode().strip()

        yield start


@pytest.fixture
def open_app(tmp_path):
    """The application in this process. Gives a context with a `Visitor` for each link."""
    pytest.importorskip("starlette")
    from starlette.testclient import TestClient

    from simdm.live import Sitting, role_in
    from simdm.scenarios.reading import read
    from simdm.web.app import application
    from simdm.web.links import assigned_links
    from simdm.web.session_thread import SessionThread

    @contextmanager
    def opened(given, overrides=None, participants=None, seat=None, addresses=()):
        scenario = read(given).overridden(overrides).scenario()
        first = Sitting(scenario, 0, tmp_path / "run", role_in(scenario, seat))
        with assigned_links(first, participants) as sittings:
            sessions = {token: SessionThread(sitting) for token, sitting in sittings.items()}
            with TestClient(application(sessions, addresses), "http://127.0.0.1:8000") as client:
                yield [Visitor(client, f"/s/{token}/") for token in sessions]
        while any((sitting.folder / ".lock").exists() for sitting in sittings.values()):
            time.sleep(0.005)

    return opened


class Visitor:
    """Speaks to one session as its page does."""

    def __init__(self, client, path):
        self.client, self.path = client, path

    def state(self):
        while (state := self.client.get(self.path + "state").json())["status"] == "working":
            pass
        return state

    def post(self, kind, **message):
        self.state()
        return self.client.post(self.path + kind, json=message)

    def say(self, kind, **message):
        assert self.post(kind, **message).json()["saved"]
        return self.state()

    def answer(self, choice, **more):
        number = self.state()["content"]["question"]["number"]
        return self.say("answer", number=number, said={"choice": choice}, response_time=1.5, **more)
