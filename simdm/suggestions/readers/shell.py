"""Bash, zsh and fish histories, with times or without, and one after another in one file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from simdm.arrays import Vector
from simdm.suggestions.readers.commands import command_name
from simdm.suggestions.readers.usage import MAX_ROWS, UsageLog, arrange
from simdm.tables.cells import tidy
from simdm.tables.source import Source
from simdm.tables.table import skipped
from simdm.tables.times import read_times

_OPENING = re.compile(r": *(?P<zsh>\d{9,19}):\d+;|#\+?(?P<bash>\d{9,19})\s*$|(?P<fish>- cmd: ?)")
_FISH_FIELD = re.compile(r"  (when: *(?P<when>\d{1,19})|\w+:|  - )")
_ANY_OPENING = re.compile(rb"\n(: *\d{9,19}:\d+;|#\+?\d{9,19}[ \r]*\n|- cmd: )")
_FILE_NAME = re.compile(
    r"(?i)(sh[_.-]?history|^\.\w*history|^z?history|histfile)(\.(txt|bak|old|gz))?$"
)
_EVERYDAY = re.compile(rb"^(cd|ls|git|sudo|cat|vim?|rm|echo|make|ssh|pwd)( |\r?$)", re.M)
_ZSH_ESCAPE = re.compile(rb"\x83(.)", re.S)
_TOKEN = re.compile(
    r"""\\.|\$'(?:[^'\\]|\\.)*+'|'[^']*+'|"(?:[^"\\]|\\.)*+"|`[^`]*+`|(?<!\S)\#[^\n]*+|<<<
    |<<-?\ *+\\?['"]?(?P<here>[A-Za-z_]\w*+)['"]?|(?P<unclosed>['"`]|\\\Z)
    |(?:^|[;&|])\s*+(?:(?P<begin>do|if|case)|(?P<end>done|fi|esac))(?![\w-])""",
    re.VERBOSE | re.S | re.M,
)
_LISTED = re.compile(rb"^ *\d+\*?  (\d{4}-\d\d-\d\d [\d:]+ +)?", re.M)  # as `history` prints
_TABLE_HEADER = re.compile(rb'[\w "]+([,;\t|][\w "]+)+\r?\n')
_MOST_LINES = 50  # past which a quote or block is taken never to close


@dataclass(slots=True)
class _Entry:
    line: int
    stamp: str | None
    lines: list[str]
    shell: str | None


def is_shell_history(source: Source) -> bool:
    """By its time stamps, or else by its name, or by how many lines are everyday commands."""
    data, top = source.data, source.data[:20_000]
    if not data or b"\0" in top[:100]:
        return False
    if _ANY_OPENING.match(b"\n" + top) or _ANY_OPENING.search(data):
        return True
    if (header := _TABLE_HEADER.match(top)) and not _EVERYDAY.match(header[0]):
        return False
    everyday = _EVERYDAY.findall(_LISTED.sub(b"", top))
    return bool(_FILE_NAME.search(Path(source.name).name)) or 5 * len(everyday) > top.count(b"\n")


def read_shell_history(source: Source, whole: bool) -> UsageLog:
    if source.data.count(b"\n") > MAX_ROWS:
        raise source.error(f"the history has more than the limit of {MAX_ROWS:,} lines.")
    entries, items, nameless, name_of = [], [], [], cache(command_name)
    for entry in _entries(source.data):
        if entry.lines and (name := name_of(entry.lines[0])):
            entries.append(entry)
            items.append(tidy("\n".join(entry.lines)).strip() if whole else name)
        elif entry.lines:
            nameless.append(entry.line)
    if not items:
        raise source.error("the history has no commands.")
    notes = [f"Read a shell history, with each {'command' if whole else 'first word'} as an item."]
    if joined := [entry.line for entry in entries if len(entry.lines) > 1 and not entry.stamp]:
        notes.append(
            f"{len(joined):,} commands span several lines, the first from line {joined[0]}."
        )
    if nameless:
        notes.append(skipped(nameless, "a comment, or no plain command name"))
    if unstamped := sum(entry.stamp is None for entry in entries):
        notes.append(f"{unstamped:,} of {len(entries):,} commands have no time, only their order.")
    # One second may hold many like commands, so an entry is a copy only if its stamp came earlier.
    details = [entry.lines[0] if entry.stamp else str(entry.line) for entry in entries]
    log = arrange(None, _times(source, entries), items, notes, details=details, is_history=True)
    return replace(log, private=True, timed=unstamped < len(entries))


def _times(source: Source, entries: list[_Entry]) -> Vector:
    """An entry without a time takes that of the last one with a time, or else of the first."""
    stamped = [entry for entry in entries if entry.stamp]
    if not stamped:
        return np.arange(len(entries), dtype=float)
    times = read_times(
        [str(entry.stamp) for entry in stamped],
        lambda row, fault: source.error(f"the stamp {fault}", stamped[row].line),
        source.dialect,
    )
    return times[np.maximum(np.cumsum([bool(entry.stamp) for entry in entries]) - 1, 0)]


def _entries(data: bytes) -> Iterator[_Entry]:
    """An entry's later lines may be anything, even a secret, so none passes for a command."""
    lines = [*map(_decoded, (_LISTED.sub(b"", data) if _LISTED.match(data) else data).splitlines())]
    entry, at = _Entry(0, None, [], None), 0
    while at < len(lines):
        text, at = lines[at], at + 1
        if entry.shell == "fish" and (field := _FISH_FIELD.match(text)):
            entry.stamp = field["when"] or entry.stamp
        elif entry.shell == "zsh" and entry.lines[-1].endswith("\\"):
            entry.lines[-1:] = entry.lines[-1][:-1], text
        elif opening := _OPENING.match(text):
            yield entry
            rest, shell = text[opening.end() :], opening.lastgroup
            if shell == "fish":
                rest = re.sub(r"\\([n\\])", lambda pair: pair[1].replace("n", "\n"), rest)
            stamp = opening["zsh"] or opening["bash"]
            entry = _Entry(at, stamp, [] if shell == "bash" else [rest], shell)
        elif text.strip():
            if entry.lines or entry.shell != "bash":
                yield entry
                entry = _Entry(at, None, [], None)
            entry.lines = _command_at(lines, at - 1, bool(entry.stamp))
            at += len(entry.lines) - 1
    yield entry


def _command_at(lines: list[str], start: int, is_stamped: bool) -> list[str]:
    """The lines up to where all is closed. What never closes runs to the next stamp if it has a
    stamp itself, and is otherwise one line."""
    for end in range(start + 1, len(lines) + 1):
        is_last = end == len(lines) or bool(_OPENING.match(lines[end]))
        is_near = end - start <= _MOST_LINES
        if (is_last and is_stamped) or (is_near and not _is_open(lines[start:end])):
            return lines[start:end]
        if is_last or not (is_near or is_stamped):
            break
    return [lines[start]]


def _decoded(line: bytes) -> str:
    """zsh escapes some bytes. Arguments are dropped, so it does no harm if they are not UTF-8."""
    try:
        return line.decode()
    except UnicodeDecodeError:
        return _ZSH_ESCAPE.sub(lambda m: bytes([m[1][0] ^ 0x20]), line).decode(errors="replace")


def _is_open(lines: list[str]) -> bool:
    """Whether a quote, a here-document or a block is still open."""
    depth = 0
    for token in _TOKEN.finditer("\n".join(lines)):
        if token["here"]:
            return lines[-1].strip() != token["here"]
        if token["unclosed"]:
            return True
        depth += bool(token["begin"]) - bool(token["end"])
    return depth > 0 or lines[-1].rstrip().endswith(("|", "&&", "{"))
