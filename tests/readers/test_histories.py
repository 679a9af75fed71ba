"""Histories of shells and browsers."""

import sqlite3
from contextlib import closing

import pytest

from simdm.errors import InputError
from simdm.suggestions.readers import Taps, read_log

NOON = 1710331200


def test_zsh_history(read):
    log = read(
        b": 1710331200:0;git add .\n: 1710331200:0;git commit; ls\n"
        b": 1710331201:3;cat <<END\\\n: 1710331202:0;secret\\\nEND\n"
        b": 1710331203:0;./\xe2\x83\xa6\x83\xb2 \xff\n"
    )
    assert log.users["user"] == Taps([NOON, NOON, NOON + 1, NOON + 3], ["git", "git", "cat", "./→"])


def test_bash_history(read):
    log = read("pwd\n#1710331200\necho 'a\nsecret'\n#1710331201\n# remark\n#1710331202\nls|wc\n")
    assert log.users["user"] == Taps([NOON, NOON, NOON + 2], ["pwd", "echo", "ls"])


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("curl -u me:secret", ["curl"]),
        ("KEY=secret B='a secret' C=\"a secret\" D=a\\ secret make", ["make"]),
        ("KEY=a\u00a0secret; make", ["make"]),
        ("PATH=${HOME}/secret:$PATH make", ["make"]),
        ('"./my tool" secret', ["./my tool"]),
        ("(cd secret)", ["cd"]),
        ("KEY=secret", []),
        ("KEY='open secret", []),
        ("KEY=$(echo a secret b) make", ["make"]),
        ('KEY="$(echo "a secret b")" make', []),
        ("KEY=`echo secret b` make", []),
        ("KEY=$'a\\' secret b' make", []),
        ("KEYS[a]=secret make", []),
    ],
)
def test_nothing_but_a_commands_name_is_kept(read, command, names):
    log = read(f"#1710331200\nls\n#1710331201\n{command}\n")
    assert log.users["user"].items == ["ls", *names]
    assert "secret" not in repr(log)


@pytest.mark.parametrize("name", [".bash_history", "saved.txt"])
def test_a_history_without_times_is_read_in_order(read, name):
    log = read("ls\nls\ncat <<END\nsecret\nEND\necho 'a\nsecret'\nmake \\\nsecret\ncd a\n", name)
    assert log.users["user"] == Taps([0, 1, 2, 3, 4, 5], ["ls", "ls", "cat", "echo", "make", "cd"])
    assert not log.timed


@pytest.mark.parametrize(
    "line", ["do-release-upgrade", "echo it's", "echo $((1<<n))", "if you can"]
)
def test_what_never_closes_swallows_no_later_command(read, line):
    assert read(f"ls\n{line}\ncd a\nmake\n").users["user"].items[2:] == ["cd", "make"]


def test_the_content_counts_before_the_name(read):
    assert read("time,app\n1,a\n2,b\n", "history").users["user"].items == ["a", "b"]
    assert read("    1  ls\n    2  cd x\n").users["user"].items == ["ls", "cd"]


def test_entries_of_every_kind_are_all_kept_in_order(read):
    old = ["ls", "ls", "cd"] * 300
    content = f"pwd\n#{NOON}\nvim a\nmake\n" + "".join(f": {NOON + 1}:0;{name}\n" for name in old)
    log = read(content + "git log\n")
    assert log.users["user"].items == ["pwd", "vim", "make", *old, "git"]


def test_a_history_that_was_joined_to_itself_counts_once(read):
    assert read(f": {NOON}:0;ls\n: {NOON + 1}:0;cd\n" * 2).users["user"].items == ["ls", "cd"]


def test_fish_history(read):
    content = (
        f"- cmd: export TOKEN=secret\n  when: {NOON}\n"
        f"- cmd: echo a\\\\n\\nb\n  when: {NOON + 1}\n  paths:\n    - secret\n"
    )
    assert read(content).users["user"] == Taps([NOON, NOON + 1], ["export", "echo"])
    assert read(content, whole=True).users["user"].items[1] == "echo a\\n\nb"
    with pytest.raises(InputError, match="no column 'place'"):
        read(content, context=["place"])


CHROME_NOON = (NOON + 11_644_473_600) * 10**6
DATABASES = {
    "atuin": f"""
        CREATE TABLE history (timestamp, command, cwd, hostname, session, exit, deleted_at);
        INSERT INTO history VALUES ({NOON}000000000, 'a secret', '/x', 'h:u', 's', 0, NULL),
            ({NOON + 1}000000000, 'gone', '/x', 'h:u', 's', 0, 1),
            ({NOON + 2}000000000, 'b', '/y', 'h:u', 's', 0, NULL);""",
    "McFly": f"""
        CREATE TABLE selected_commands (id);
        CREATE TABLE commands (id, cmd, when_run, dir, session_id, exit_code);
        INSERT INTO commands VALUES (1, 'a secret', {NOON}, '/x', 's', 0),
            (2, 'b', {NOON + 2}, '/y', 's', 0);""",
    "Chrome": f"""
        CREATE TABLE urls (id, url); CREATE TABLE visits (id, url, visit_time, transition);
        INSERT INTO urls VALUES (1, 'https://a/secret'), (2, 'http://hop'), (3, 'https://www.b');
        INSERT INTO visits VALUES (1, 1, {CHROME_NOON}, 0x30000001),
            (2, 1, {CHROME_NOON + 9}, 0x30000008), (3, 2, {CHROME_NOON + 2 * 10**6}, 0x10000000),
            (4, 3, {CHROME_NOON + 2 * 10**6}, -0x60000000);""",
    "Firefox": f"""
        CREATE TABLE moz_places (id, url);
        CREATE TABLE moz_historyvisits (id, from_visit, place_id, visit_date, visit_type);
        INSERT INTO moz_places VALUES (1, 'https://a/secret'), (2, 'http://hop'), (3, 'https://b');
        INSERT INTO moz_historyvisits VALUES (1, 0, 1, {NOON}000000, 2), (2, 0, 1, {NOON}000009, 9),
            (3, 1, 2, {NOON + 2}000000, 1), (4, 3, 3, {NOON + 2}000000, 5);""",
}


@pytest.mark.parametrize("program", DATABASES)
def test_a_database_is_read_untouched_while_its_program_holds_it(tmp_path, program):
    with closing(sqlite3.connect(tmp_path / "db")) as running:
        running.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;")
        running.executescript(DATABASES[program])
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}

        log = read_log(tmp_path / "db")

        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert log.users == {"user": Taps([NOON, NOON + 2], ["a", "b"])}
    assert log.private
    assert program in log.notes[0]
    if program in ("atuin", "McFly"):
        contexts = read_log(tmp_path / "db", context=["directory"]).users["user"].contexts
        assert contexts == [{"directory": "/x"}, {"directory": "/y"}]
