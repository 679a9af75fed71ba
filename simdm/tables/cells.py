"""What one cell says, however a person or a spreadsheet wrote it."""

import re
import unicodedata
from typing import NamedTuple

_NUMBER = re.compile(
    r"""(?P<sign>[-+(]?)\ ?(?P<currency>[$€£¥₹]?)\ ?(?P<late_sign>-?)
    (?P<digits>(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?)|[.,]?\d[\d.,]*)(?P<exponent>[eE][-+]?\d+)?
    \ ?(?P<unit>[$€£¥₹%]|(?<=\ )[A-Za-z°μ][A-Za-z/]{0,7}
        |[km]?[gWsmlh]|cm|min|kWh|[kKMGT]B)?(?P<end>[-)]?)""",
    re.VERBOSE | re.ASCII,
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_GROUPING = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
_MISSING = re.compile(r"|[-?.\u2013\u2014]+|n/?a|nan|null|none|[-+]?inf(inity)?|#.+[!?a]", re.I)


class Numeral(NamedTuple):
    """A written number, before it is known whether a point or a comma marks its decimals."""

    readings: dict[str, float]
    """The value under each decimal mark that fits."""
    unit: str


def numeral(cell: str) -> Numeral | None:
    """Read 1,234.5 or 1.234,5 or 1 234, 1E+03, (12) or 12- for a loss, $12, 12% or 12 kg."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace("\u2019", "'")
    # NFKC would turn 10 squared into 102.
    if len(text) > 400 or re.search("[²³¹⁰-⁹]", cell) or not (found := _NUMBER.fullmatch(text)):
        return None
    sign = _SIGNS.get(found["sign"] + found["late_sign"] + found["end"])
    if sign is None:
        return None
    digits = found["digits"].replace(" ", "").replace("'", "")
    readings = {
        mark: float(sign + digits.replace(other, "").replace(mark, ".") + (found["exponent"] or ""))
        for mark, other in ((".", ","), (",", "."))
        if _GROUPING[mark].fullmatch(digits)
    }
    return Numeral(readings, found["currency"] + (found["unit"] or "")) if readings else None


def is_missing(cell: str) -> bool:
    """Whether the cell is empty or stands in for a number, as n/a and #DIV/0! do."""
    return bool(_MISSING.fullmatch(cell))


def tidy(cell: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", cell).replace("\u00a0", " ").strip()


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation: "App Name" matches "app_name"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def quoted(cell: str) -> str:
    """A cell as a message shows it."""
    return repr(cell if len(cell) <= 60 else f"{cell[:57]}...")
