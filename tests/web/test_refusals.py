"""What the server and the command refuse."""

import mimetypes
import socket
from urllib.parse import urljoin

import pytest
from click.testing import CliRunner

import simdm
from simdm.cli import main

ANSWER = {"number": 1, "said": {"choice": 0}, "response_time": 1}


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"json": ANSWER, "headers": {"origin": "http://other.example"}}, 403),
        ({"json": ANSWER, "headers": {"origin": "http://127.0.0.1:8001"}}, 403),
        ({"json": ANSWER, "headers": {"origin": "null"}}, 403),
        ({"json": ANSWER, "headers": {"host": "other.example:8000"}}, 400),
        ({"json": ANSWER, "headers": {"host": "127.0.0.1.other.example"}}, 400),
        ({"json": ANSWER, "headers": {"content-type": "text/plain"}}, 415),
        ({"json": ANSWER, "headers": {"transfer-encoding": "chunked"}}, 411),
        ({"json": ANSWER | {"padding": "x" * 70_000}}, 413),
        ({"json": ANSWER | {"said": {"choice": 2}}}, 200),
        ({"json": ANSWER | {"said": {"choice": -1}}}, 200),
        ({"json": ANSWER | {"said": {"choice": True}}}, 200),
        ({"json": ANSWER | {"response_time": -1}}, 200),
        ({"json": [ANSWER]}, 200),
        ({"content": b"[" * 9999, "headers": {"content-type": "application/json"}}, 200),
    ],
)
def test_a_refused_request_leaves_the_question_open(open_app, flats, request_, status):
    with open_app(flats) as (visitor,):
        visitor.state()
        reply = visitor.client.post(visitor.path + "answer", **request_)
        assert reply.status_code == status
        assert reply.is_error or reply.json()["refusal"]
        assert visitor.answer(1)["content"]["answers"][0]["said"]["choice"] == 1


@pytest.mark.parametrize("changes", [{}, {0: 1}, {1: 5}, {1: 1, 2: 1}])
def test_a_revision_must_change_an_answer_that_exists(open_app, flats, changes):
    with open_app(flats) as (visitor,):
        before = visitor.answer(0)
        assert visitor.post(
            "revision", changes={n: {"choice": c} for n, c in changes.items()}
        ).json()["refusal"]
        assert visitor.state() == before


def test_a_link_opens_its_own_session_and_no_other(open_app, flats):
    with open_app(flats, participants=2) as (one, other):
        one.answer(1)
        assert other.state()["content"]["answers"] == []
        assert other.post("tap", item="mail").status_code == 404
        assert len(one.path) >= len("/s//") + 22
        for path in ("/", "/s/", "/s/p001/state", one.path[:-2] + "/", "/static/%2e%2e/app.py"):
            assert one.client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://lab.example.org/study", "lab.example.org"),
        ("HTTPS://Lab.Example.org:443/study/", "lab.example.org"),
        ("https://lab.example.org:8443/study", "lab.example.org:8443"),
        ("https://b\u00fccher.example/study", "xn--bcher-kva.example"),
    ],
)
def test_a_public_address_is_answered_however_it_was_spelled(open_app, flats, url, host):
    from simdm.web.server import address_of

    headers = {"host": host, "origin": f"https://{host}"}
    with open_app(flats, addresses=[address_of("127.0.0.1", 8000, url)]) as (visitor,):
        visitor.state()
        for path in (visitor.path, f"/study{visitor.path}"):
            assert visitor.client.post(path + "answer", json=ANSWER, headers=headers).json()[
                "saved"
            ]
        redirect = visitor.client.get(visitor.path[:-1], follow_redirects=False)

    link = f"https://{host}/study{visitor.path}"
    assert urljoin(link[:-1], redirect.headers["location"]) == link


def test_scripts_are_served_as_scripts_whatever_the_system_says(open_app, flats, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with open_app(flats) as (visitor,):
        script = visitor.client.get("/static/session.js")

    assert script.headers["content-type"].startswith("text/javascript")


def refusal(*arguments):
    result = CliRunner().invoke(main, ["serve", "--port", "0", *map(str, arguments)])
    assert result.exit_code == 2
    return result.output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--participants", 2, "--seed", 1], "a different seed"),
        (["--participants", 2, "--set", "interactions.count=3"], "a different interactions"),
        (["--participants", 1], "--participants 2"),
        ([], "--participants 2"),
    ],
)
def test_a_folder_is_continued_only_by_the_same_command(open_app, flats, tmp_path, options, cause):
    with open_app(flats, participants=2) as (_, visitor):
        visitor.answer(0)
    assert cause in refusal(flats, "--out", tmp_path / "run", *options)


def test_bad_options_are_refused_before_a_folder_is_made(flats, tmp_path):
    pytest.importorskip("uvicorn")
    out = ["--out", tmp_path / "run"]
    assert "no [mobile_users]" in refusal(flats, *out, "--seat", "mobile_users")
    assert "Did you mean 'markov'" in refusal("suggestions", *out, "--compare", "markow")
    assert "--url" in refusal(flats, *out, "--url", "lab.example.org")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in refusal(flats, *out, "--port", taken.getsockname()[1])
    assert not (tmp_path / "run").exists()


def test_other_peoples_files_are_never_written_over(flats, tmp_path):
    pytest.importorskip("uvicorn")
    assert "is not empty" in refusal(flats, "--out", tmp_path)
    simdm.run(flats, out=tmp_path / "simulated")
    assert "kind of agent" in refusal(flats, "--out", tmp_path / "simulated")


@pytest.mark.parametrize("people", [None, 2])
def test_a_second_server_on_a_folder_prints_no_link(open_app, flats, tmp_path, people):
    options = [
        "--port",
        "0",
        "--out",
        str(tmp_path / "run"),
        *["--participants", "2"] * bool(people),
    ]
    with open_app(flats, participants=people):
        second = CliRunner().invoke(main, ["serve", flats, *options])

    assert (second.exit_code, second.stdout) == (1, "")
    assert "another `simdm serve`" in second.stderr


def test_the_server_says_how_it_read_a_table(tmp_path, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("simdm.web.server"), "run", lambda *_: None)
    (tmp_path / "cars.csv").write_text(
        "Car,Price,Fuel,Colour\nA,9,7,red\nB,12,5,blue\nC,20,4,red\n"
    )
    (tmp_path / "cars.toml").write_text('problem.table = "cars.csv"')
    options = ["--port", "0", "--out", str(tmp_path / "run")]

    assert (
        "Colour"
        in CliRunner().invoke(main, ["serve", str(tmp_path / "cars.toml"), *options]).stderr
    )


def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr("simdm.cli.serve.find_spec", lambda _name: None)
    assert 'pip install ".[web]"' in CliRunner().invoke(main, ["serve", "drift"]).output
