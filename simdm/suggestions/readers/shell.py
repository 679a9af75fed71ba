"""Bash and zsh histories. Only a command's name is kept, and no message quotes the rest."""

import re
from collections.abc import Iterator

from simdm.suggestions.readers.usage import MAX_ROWS, UsageLog, arrange
from simdm.tables.cells import tidy
from simdm.tables.source import Source
from simdm.tables.table import skipped
from simdm.tables.times import read_times

_ZSH_STAMP = re.compile(rb": *(\d{9,19}):\d+;")
_BASH_STAMP = re.compile(rb"#(\d{9,19})\s*$")
_ANY_STAMP = re.compile(rb"\n(: *\d{9,19}:\d+;|#\d{9,19}[ \r]*\n)")
_FILE_NAME = re.compile(r"(ba|z)sh_history$|^\.(zhistory|histfile)$")
_ZSH_ESCAPE = re.compile(rb"\x83(.)", re.S)

# An assignment is passed over only if its end is certain, lest part of a secret pass for the name.
_COMMAND = re.compile(
    r"""[\s({]*+
    (?:\w++\+?=(?:[^\s'"`\\(){};&|<>]|\\.|'[^'\\]*+'|"(?:[^"\\`({]|\\.|\{\w+\})*+"
        |\{\w+\}|\([\w\s./-]*+\))*+(?:\s|;|&&)++)*+
    \\?(?:"(?P<double>[^"$`=]++)"|'(?P<single>[^'=]++)'
        |(?P<bare>(?:[^\s'"`\\(){};&|<>=\#]|\\\ )++))
    (?![^\s;&|<>()])""",
    re.VERBOSE | re.ASCII,
)


def is_shell_history(source: Source) -> bool:
    """By its time stamps. One without any is known by its name, to say how to turn them on."""
    return bool(_first_stamp(source.data) or _FILE_NAME.search(source.path.name))


def read_shell_history(source: Source) -> UsageLog:
    if source.data.count(b"\n") > MAX_ROWS:
        raise source.error(f"the history has more than the limit of {MAX_ROWS:,} lines.")
    lines, stamps, names, commands = [], [], [], []
    unstamped, nameless = [], []
    for line, stamp, command in _entries(source.data):
        if stamp is None:
            unstamped.append(line)
        elif name := _command_name(command):
            lines.append(line)
            stamps.append(stamp.decode())
            names.append(name)
            commands.append(command)
        else:
            nameless.append(line)
    if not names:
        raise source.error(
            "the history has no commands with times. To record them, set HISTTIMEFORMAT in bash, "
            "or run `setopt EXTENDED_HISTORY` in zsh."
        )
    reasons = {"no time": unstamped, "a comment, or no plain command name": nameless}
    notes = [skipped(len(where), why, where[0]) for why, where in reasons.items() if where]
    times = read_times(stamps, lambda row, message: source.error(message, lines[row]))
    return arrange(None, times, names, notes, details=commands)


def _first_stamp(data: bytes) -> bytes:
    found = _ANY_STAMP.match(b"\n" + data[:100]) or _ANY_STAMP.search(data)
    return found[1] if found else b""


def _entries(data: bytes) -> Iterator[tuple[int, bytes | None, bytes]]:
    """The line, time and first line of each entry. Later lines may be anything, even a secret."""
    is_zsh = _first_stamp(data).startswith(b":")
    stamp, is_continued = None, False
    for line, text in enumerate(data.splitlines(), 1):
        if is_zsh:
            if not is_continued and (found := _ZSH_STAMP.match(text)):
                command = _ZSH_ESCAPE.sub(lambda m: bytes([m[1][0] ^ 0x20]), text[found.end() :])
                yield line, found[1], command
            elif not is_continued and text.strip():
                yield line, None, b""
            is_continued = text.endswith(b"\\")
        elif found := _BASH_STAMP.match(text):
            stamp, is_continued = found[1], False
        elif text.strip() and not is_continued:
            yield line, stamp, text
            is_continued = stamp is not None


def _command_name(command: bytes) -> str:
    # Arguments are dropped, so it does not matter if they are not UTF-8.
    found = _COMMAND.match(command.decode(errors="replace").removesuffix("\\"))
    return tidy(found["bare"] or found["double"] or found["single"]) if found else ""
