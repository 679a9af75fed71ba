"""Rows such as totals and averages, which are known by their arithmetic in any language."""

import re

import numpy as np

from simdm.arrays import Mask, Matrix, Vector
from simdm.tables.source import option
from simdm.tables.table import Table

_NAME = re.compile(r"(?i)(grand |sub)?totals?:?|sum|average|avg|mean|(min|max)(imum|\.)?|median")
# In digits that agree: more than chance would often give, and more than it ever would.
_SUSPECT, _CERTAIN = 1.5, 5


@np.errstate(all="ignore")
def total_rows(table: Table, values: Matrix, labels: list[str] | None) -> Mask:
    """The last rows, or the first, where they sum up the others. What may be chance is refused."""
    rows, names = np.arange(len(values)), np.array(labels or ["?"] * len(values))
    if table.source.dialect.footer is not None or len(rows) < 3:
        return rows < 0
    doubtful = []
    for block in [*(rows >= start for start in rows[2:][-8:]), (rows == 0) & (len(rows) > 3)]:
        if block.any() and not np.isnan(others := values[~block]).any():
            digits, adds_up = np.array([_agreement(row, others) for row in values[block]]).T
            is_named = all(not name or _NAME.fullmatch(name) for name in names[block])
            is_certain = labels and (is_named or (digits * adds_up).max() > _CERTAIN)
            if digits.min() > 0 and is_certain and not _subtotals(others):
                return block
            if digits.min() > 0 and digits.mean() > _SUSPECT and (labels or adds_up.any()):
                doubtful.append(block.argmax())
    # A brand may be called Total, but is not then far above all others.
    is_brand = names[-1].lower() == "total" and not (values[-1] > 1.5 * values[:-1].max(0)).any()
    doubtful += _subtotals(values) + [-1] * bool(_NAME.fullmatch(names[-1]) and not is_brand)
    if doubtful:
        fix = f"Delete it, or say how many such rows end the table, even 0, with {option('footer')}"
        raise table.source.error(f"this row may be a total. {fix}.", table.lines[doubtful[0]])
    return rows < 0


def _agreement(row: Vector, others: Matrix) -> tuple[float, bool]:
    """In how many digits the row is a statistic of the others, and whether a sum or a mean."""
    row, others = row[~np.isnan(row)], others[:, ~np.isnan(row)]
    step = 10.0 ** -np.array([len(f"{v:.6f}".rstrip("0").partition(".")[2]) for v in row])
    statistics = [f(others, 0) for f in (np.sum, np.mean, np.min, np.max, np.median, np.std)]
    statistics += [others.std(0, ddof=1), np.full(len(row), len(others))]
    fits = np.abs(np.array(statistics) - row) <= 0.501 * step
    digits = np.log10(1 + np.ptp([*others, row], axis=0) / step).sum()
    # A statistic of its own for each column is easier to meet by chance.
    digits -= 0 if fits.all(axis=1).any() else 0.8 * len(row)
    return digits * fits.any(axis=0).all(), bool(fits[:2].all(axis=1).any())


def _subtotals(values: Matrix) -> list[int]:
    is_sum = np.isclose(values[2:], values.cumsum(axis=0)[1:-1], rtol=1e-9).all(axis=1)
    return (2 + np.flatnonzero(is_sum & (np.abs(values[2:]).sum(axis=1) > 1000))).tolist()
