"""A user's file in memory, unpacked and within the size limit, or their DataFrame."""

import gzip
import io
import json
import zlib
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import NonNegativeInt

from simdm.configuration.settings import Settings, explained
from simdm.errors import InputError
from simdm.tables.cells import Exact

MAX_BYTES = 500_000_000


class Dialect(Settings):
    """What a file may leave open. Every reader takes these as keywords."""

    sheet: str | None = None
    """The name of the workbook's sheet to read."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, which settles 1.250."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February."""
    year_first: bool | None = None
    """Whether 24/03/13 is in 2024."""
    time_unit: Literal["seconds", "days"] | None = None
    """What a time such as 45364 counts: seconds, or a spreadsheet's days."""
    footer: NonNegativeInt | None = None
    """How many rows at the end are totals or remarks, and not data."""


def option(name: str) -> str:
    return f"--{name.replace('_', '-')} (`{name}` in Python and in scenarios)"


@dataclass(frozen=True)
class Source:
    name: str
    dialect: Dialect
    data: bytes = b""
    frame: Any = None
    private: bool = False  # Messages quote none of its words.

    @classmethod
    def read(cls, given: Any, limit: int = MAX_BYTES, **options: Any) -> Self:
        with explained(name := str(given) if isinstance(given, str | Path) else "the DataFrame"):
            dialect = Dialect.model_validate(options)
            if isinstance(given, str | Path):
                return cls(name, dialect, _unpacked(Path(given), limit))
        return cls(name, dialect, frame=given)

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}: {f'line {line}: ' if line else ''}{message}")

    def text(self) -> str:
        try:
            text, fault = self.data.decode(), self.data.find(b"\0")
        except UnicodeDecodeError as error:
            fault = error.start
        if fault >= 0:
            line = self.data.count(b"\n", 0, fault) + 1
            raise self.error("not UTF-8 text. Save the file as UTF-8, or as xlsx.", line)
        return text

    def json(self, text: str) -> Any:
        """Numbers stay text, so that a long id loses no digit."""
        try:
            return json.loads(text, parse_int=str, parse_float=Exact, parse_constant=str)
        except (ValueError, RecursionError) as error:
            raise self.error(f"not valid JSON: {error}.", getattr(error, "lineno", 0)) from None


def _unpacked(path: Path, limit: int) -> bytes:
    try:
        content, size = io.BytesIO(), path.stat().st_size
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            while size <= limit and (chunk := stream.read(1 << 20)):
                size = content.tell() + content.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"the gzip file is damaged: {error}"
        raise InputError(f"cannot be read: {cause}.") from None
    if size > limit:
        raise InputError(f"the file holds more than the limit of {limit:,} bytes.")
    if not (data := content.getvalue().removeprefix(BOM_UTF8)) or data.isspace():
        raise InputError("the file is empty.")
    return data
