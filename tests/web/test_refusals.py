"""What the server and the command refuse."""

import socket

import pytest
from click.testing import CliRunner

import simdm
from simdm.cli import main

ANSWER = {"turn": 0, "choice": 0, "response_time": 1}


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
        ({"json": ANSWER | {"choice": 2}}, 400),
        ({"json": ANSWER | {"choice": -1}}, 400),
        ({"json": ANSWER | {"choice": True}}, 400),
        ({"json": ANSWER | {"response_time": -1}}, 400),
        ({"json": [ANSWER]}, 400),
        ({"content": b"[" * 9999, "headers": {"content-type": "application/json"}}, 400),
    ],
)
def test_a_refused_request_leaves_the_question_open(open_app, flats, request_, status):
    with open_app(flats) as (visitor,):
        assert visitor.client.post(visitor.path + "answer", **request_).status_code == status
        assert visitor.answer(1)["content"]["answers"][0]["choice"] == 1


@pytest.mark.parametrize("choices", [[], [0], [5], [1, 1]])
def test_a_revision_must_change_an_answer_that_exists(open_app, flats, choices):
    with open_app(flats) as (visitor,):
        before = visitor.answer(0)
        assert visitor.post("revision", turn=1, choices=choices).status_code == 400
        assert visitor.state() == before


def test_a_link_opens_its_own_session_and_no_other(open_app, flats):
    with open_app(flats, participants=2) as (one, other):
        one.answer(1)
        assert other.state()["content"]["answers"] == []
        assert other.post("tap", turn=0, item="mail").status_code == 404
        assert len(one.path) >= len("/s//") + 22
        for path in ("/", "/s/", "/s/p001/state", one.path[:-2] + "/", "/static/%2e%2e/app.py"):
            assert one.client.get(path).status_code == 404


def test_a_public_address_is_answered_only_if_it_was_given(open_app, flats):
    headers = {"host": "lab.example.org", "origin": "https://lab.example.org"}
    with open_app(flats, addresses=["https://lab.example.org/study"]) as (visitor,):
        assert visitor.client.post(visitor.path + "answer", json=ANSWER, headers=headers).is_success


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


def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr("simdm.cli.serve.find_spec", lambda _name: None)
    assert 'pip install ".[web]"' in CliRunner().invoke(main, ["serve", "drift"]).output
