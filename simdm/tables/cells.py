"""What one cell says, however a person or a spreadsheet wrote it."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

# Other letters before a number make a name, such as BMW 320.
_CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|[SD]?[Ff]r\.?|kr\.?|zł|Kč|Rs\.?|EUR|USD|GBP|CHF|JPY|CNY|INR|BRL|MXN"
    r"|CAD|AUD|NZD|HKD|SGD|NOK|DKK|SEK|PLN|CZK|HUF|RON|TRY|RUB|KRW|ZAR|AED|ILS|IDR|THB"
)
_NUMBER = re.compile(
    rf"""(?P<sign>[-+(]?)\ ?(?P<currency>{_CURRENCY}|)\ ?(?P<late_sign>-?)
    (?P<digits>(?:\d{{1,3}}(?:[ ']\d{{3}})+(?:[.,]\d+)?)|[.,]?\d[\d.,]*)(?P<power>[eE][-+]?\d+)?
    \ ?(?P<unit>{_CURRENCY}|%|(?<=\ )[A-Za-z°μ][A-Za-z/]{{0,7}}
        |[km]?[gWsmlh]|cm|min|kWh|[kKMGT]B)?(?P<end>[-)]?)""",
    re.VERBOSE | re.ASCII,
)
_NO_CENTS = re.compile(r"(?<=\d[.,])[-\u2013\u2014]{1,2}")
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_GROUPING = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
is_missing = re.compile(r"(?i)|[-?.\u2013\u2014]+|n/?a|nan|null|none|[-+]?inf|#.+[!?a]").fullmatch


class Exact(str):
    """A fraction that its format stored as a number, so that its point is a decimal point."""


class Numeral(NamedTuple):
    readings: dict[str, float]  # The value under each decimal mark that fits.
    unit: str


def numeral(cell: str) -> Numeral | None:
    """Read 1,234.5 or 1.234,5 or 1 234, 1E+03, (12) or 12- for a loss, 12.-, $12 or 12 kg."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace("\u2019", "'")
    found = len(text) < 400 and _NUMBER.fullmatch(_NO_CENTS.sub("00", text))
    if not found or re.search("[²³¹⁰-⁹]", cell):  # NFKC turns 10 squared into 102.
        return None
    sign = _SIGNS.get(found["sign"] + found["late_sign"] + found["end"])
    digits = found["digits"].replace(" ", "").replace("'", "")
    readings = {
        mark: float(sign + digits.replace(other, "").replace(mark, ".") + (found["power"] or ""))
        for mark, other in ((".", ","), (",", "."))
        if sign is not None and _GROUPING[mark].fullmatch(digits)
        if not (found["power"] and other in digits)
    }
    return Numeral(readings, found["currency"] + (found["unit"] or "")) if readings else None


def tidy(text: str) -> str:
    """Text without the differences that nobody can see, and with half an emoji spelled out."""
    whole = text.replace("\u00a0", " ").encode(errors="backslashreplace").decode()
    return unicodedata.normalize("NFC", whole)


def cell_of(value: object) -> str:
    """A value from a workbook, JSON or a DataFrame."""
    if type(value) is str:
        return (value if value.isascii() else tidy(value)).strip()
    if isinstance(value, float):
        return Exact(repr(value).removesuffix(".0"))
    if isinstance(value, list):
        return "|".join(tidy(str(each)) for each in value)
    return value if isinstance(value, str) else "" if value is None else str(value)


def key(name: str) -> str:
    """A name without case, spaces or punctuation: "App Name" matches "app_name"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def near_twins(names: Collection[str], things: str) -> list[str]:
    are_alike = len({key(name) or name for name in names}) < len(names)
    return [f"Some {things} differ only in case or punctuation, and stay apart."] * are_alike


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 60 else f"{cell[:57]}...")
