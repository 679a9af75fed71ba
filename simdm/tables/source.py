"""A user's file in memory, unpacked and within the size limit."""

import gzip
import io
import zlib
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import orjson

from simdm.errors import InputError

MAX_BYTES = 500_000_000
"""The largest file, once unpacked."""


@dataclass(frozen=True)
class Source:
    path: Path
    data: bytes

    @classmethod
    def read(cls, path: str | Path, limit: int = MAX_BYTES) -> Self:
        path, content = Path(path), io.BytesIO()
        too_large = InputError(f"{path}: the file holds more than the limit of {limit:,} bytes.")
        try:
            if path.stat().st_size > limit:
                raise too_large
            with path.open("rb") as file:
                stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
                while content.tell() <= limit and (chunk := stream.read(1 << 20)):
                    content.write(chunk)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path}: the gzip file is damaged: {error}.") from None
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
        data = content.getvalue()
        if len(data) > limit:
            raise too_large
        if not data or data.isspace():
            raise InputError(f"{path}: the file is empty.")
        return cls(path, data.removeprefix(BOM_UTF8))

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}: {f'line {line}: ' if line else ''}{message}")

    def check_text(self) -> None:
        """Refuse anything but UTF-8 text."""
        try:
            self.data.decode()
            fault, cause = self.data.find(b"\0"), "not UTF-8 text: it holds a NUL byte"
        except UnicodeDecodeError as error:
            fault, cause = error.start, "not UTF-8 text"
        if fault >= 0:
            line = self.data.count(b"\n", 0, fault) + 1
            raise self.error(f"{cause}. Save the file as UTF-8, or as xlsx.", line)

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8")

    def json(self, text: str | bytes, first_line: int = 1) -> Any:
        """Parse the part of the file that starts at `first_line`."""
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError as error:
            line = first_line + error.lineno - 1
            raise self.error(f"not valid JSON: {error.msg}.", line) from None
