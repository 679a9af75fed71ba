import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.testclient import TestClient

from simdm.errors import InputError
from simdm.service.app import service
from simdm.service.store import SorterStore
from simdm.suggestions import SORTERS, Prior, from_bytes, sorter

PICKER = Path(__file__).parents[2] / "examples/command_picker/picker"


@pytest.fixture
def client(tmp_path):
    return TestClient(service(SorterStore(tmp_path / "sorters.db"), None))


def uses(client, user):
    return from_bytes(client.post("/export", json={"user": user}).content).items.table[:, 2].sum()


def test_the_service_answers_as_the_library_does(client):
    own = sorter()
    for time, item in enumerate(["mail", "maps", "café", "mail", "maps"] * 4):
        tap = {"item": item, "time": 60 * time, "context": {"place": time % 2}, "query": item[0]}
        own.observe(**tap)
        assert client.post("/observe", json={"user": "ann", **tap}).json() == {}

    asked = {"count": 3, "time": 2000, "context": {"place": "1"}, "candidates": ["new", "maps"]}
    explained = client.post("/explain", json={"user": "ann", **asked}).json()["items"]
    assert explained == [why._asdict() for why in own.explain(**asked)]
    assert client.post("/suggest", json={"user": "bob"}).json() == {"items": []}
    form = {"user": "ann", "time": "2000", "query": "m", "current": "maps", "context.place": "1"}
    assert client.post("/suggest", data=form, headers={"accept": "text/plain"}).text == "mail\n"
    exported = from_bytes(client.post("/export", json={"user": "ann"}).content)
    assert exported.explain(**asked) == own.explain(**asked)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/observe", b'{"user": "a"}', 400, "item: this key is required"),
        ("/observe", b'{"user": "a", "item": 7}', 400, "item: should be a valid string"),
        ("/observe", b'{"user": "a", "item": "x", "time": 1.7e12}', 400, "not milliseconds"),
        ("/observe", b'{"user": "a", "item": "x", "context": [1]}', 400, "context should be"),
        ("/observe", b'{"user": "a", "items": "x"}', 400, "Did you mean 'item'"),
        ("/observe", b"user=a&item=" + b"x" * 5000, 400, "at most 4096 characters"),
        ("/observe", b"user=a&item=%ff", 400, "in UTF-8"),
        ("/observe", b"user=a&item=x&time=nan", 400, "finite"),
        ("/observe", b"[" * 10_000, 400, "neither a JSON object"),
        ("/observe", b"[]", 400, "should be a table"),
        ("/observe", b" " * 1_000_001, 413, "at most 1,000,000 bytes"),
        ("/suggest", b"user=a&count=1001", 400, "count: should be less"),
        ("/forget", b"user=a", 400, "give an item, a context"),
        ("/learn", b"", 404, "POST to one of /observe"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_call_is_refused_and_teaches_nothing(client, path, body, status, cause):
    reply = client.post(path, content=body)
    assert reply.status_code == status
    assert cause in reply.json()["error"]
    assert uses(client, "a") == 0


@pytest.mark.parametrize(
    "what", [{"item": "secret"}, {"context": {"place": "secret"}}, {"everything": True}]
)
def test_what_is_forgotten_leaves_the_disk(client, tmp_path, what):
    secret = {"item": "secret"} if "item" in what else {"context": {"place": "secret"}}
    for tap in range(600):
        client.post("/observe", json={"user": "ann", "item": "mail"} | (secret if tap % 9 else {}))
    client.post("/observe", json={"user": "bob", "item": "maps"})
    assert any(b"secret" in file.read_bytes() for file in tmp_path.iterdir())

    client.post("/forget", json={"user": "ann", **what})

    assert not any(b"secret" in file.read_bytes() for file in tmp_path.iterdir())
    assert (uses(client, "ann") > 0, uses(client, "bob")) == ("everything" not in what, 1)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("uv"), st.sampled_from("ABCD"), st.integers(0, 30))))
def test_a_store_with_no_room_in_memory_answers_like_sorters_that_stay_there(history):
    prior = Prior(min_users=1)
    sorter(prior=prior).observe("C", 0)
    with tempfile.TemporaryDirectory() as folder:
        store, now = SorterStore(Path(folder, "db"), None, prior, cache_bytes=0), 0
        own = {user: sorter(prior=prior) for user in "uv"}
        for user, item, taps in history:
            for _ in range(taps):
                store.observe(user, item, now := now + 9, None, None)
                own[user].observe(item, now)
            if not taps:
                store.forget(user, item, None)
                own[user].forget(item)
        assert all(store.sorter(u).explain(9, now) == own[u].explain(9, now) for u in own)
        store.close()


def test_a_store_keeps_the_sorter_that_it_began_with(tmp_path):
    SorterStore(tmp_path / "db", SORTERS.choose("mfu")).close()
    assert SorterStore(tmp_path / "db").choice.kind == "mfu"
    with pytest.raises(InputError, match="was begun with"):
        SorterStore(tmp_path / "db", SORTERS.choose("mru"))


@contextmanager
def running(folder, *options):
    program = [sys.executable, "-m", "simdm", "service", folder, *options]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def folder():
    with tempfile.TemporaryDirectory() as short:  # A socket's path has about 100 bytes.
        yield Path(short)


def test_no_acknowledged_tap_is_lost_to_a_kill_among_concurrent_calls(folder):
    def connect():
        transport = httpx.HTTPTransport(uds=str(folder / "killed/socket"))
        return httpx.Client(transport=transport, base_url="http://localhost")

    def tap_until_killed(thread):
        done = 0
        with connect() as client, suppress(httpx.TransportError):
            while client.post("/observe", json={"user": "ann", "item": str(done % 9)}).is_success:
                if (done := done + 1) == 150 and thread == 0:
                    process.kill()
        return done

    with (
        running(folder / "killed", "--sorter=markov") as (process, _),
        ThreadPoolExecutor(4) as pool,
    ):
        acknowledged = sum(pool.map(tap_until_killed, range(4)))
    with running(folder / "killed"), connect() as client:
        assert 150 <= acknowledged <= uses(client, "ann") <= acknowledged + 4
        paths = [folder / "killed", *(folder / "killed").glob("s*")]
        assert not [path for path in paths if path.stat().st_mode & 0o077]


def test_a_port_needs_the_token(folder):
    with running(folder / "port", "--port=0", "--sorter=mru") as (_, line):
        url = re.search(r"http://127\.0\.0\.1:\d+", line)[0] + "/suggest"
        bearer = {"authorization": f"Bearer {(folder / 'port/token').read_text()}"}
        statuses = [
            httpx.post(url, json={"user": "a"}, headers=headers, trust_env=False).status_code
            for headers in ({}, bearer)
        ]
    assert statuses == [401, 200]


@pytest.mark.parametrize("shell", ["bash --norc", "zsh -f", "fish"])
def test_the_command_picker_learns_names_and_never_arguments(folder, shell):
    name, *options = shell.split()
    if sys.platform != "linux" or not (shutil.which(name) and shutil.which("curl")):
        pytest.skip(f"needs {name} and curl")
    typed = ["true secret", "cd .", "touch secret"] * 3 + ["KEY=secret true", "secret", "cd ."]
    # Ctrl-G and 1 complete the first word.
    keys = [f"source '{PICKER}.{name}'\r", *(f"{line}\r" for line in typed), "\a", "1", "done\r"]
    (home := folder / f"{name}-home").mkdir()
    variables = {"PICKER_FOLDER": str(folder / name), "HOME": str(home), "TERM": "dumb"}
    keyboard, terminal = pty.openpty()
    with (
        running(folder / name, "--sorter=markov"),
        subprocess.Popen(
            ["setsid", "--ctty", name, *options, "-i"],
            **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
            cwd=home,
            env=os.environ | variables,
        ) as process,
    ):
        for key in keys:
            os.write(keyboard, key.encode())
        for _ in range(300):
            if not (home / "done").exists():
                sleep(0.1)
        process.kill()
    assert (home / "done").exists(), os.read(keyboard, 9999).decode()
    assert not any(b"secret" in file.read_bytes() for file in (folder / name).glob("sorters.db*"))
