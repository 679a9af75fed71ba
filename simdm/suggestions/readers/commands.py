"""What may be kept of a command line or an address."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from simdm.tables.cells import tidy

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


def command_name(command: str) -> str:
    """The first word after any VAR=value, or nothing where that is not plain."""
    found = _COMMAND.match(command.partition("\n")[0].removesuffix("\\"))
    return tidy(found["bare"] or found["double"] or found["single"]).strip() if found else ""


def host_name(address: str) -> str:
    """The host. A path on one's own site loses its query, and an address without a host all but
    its scheme."""
    with suppress(ValueError):
        parts = urlsplit(address if re.match(r"/|\w+:", address) else f"//{address}")
        return (parts.hostname or "").removeprefix("www.") or parts.scheme or parts.path
    return ""
