"""Rows such as totals and averages, which are known by their arithmetic in any language."""

import re

import numpy as np

from simdm.arrays import Mask, Matrix
from simdm.tables.source import option
from simdm.tables.table import Table

_PLAIN = r"(grand |sub)totals?|total:|sum|average|avg|mean|(min|max)imum|median"
_NAME = re.compile(rf"(?i){_PLAIN}|totals?|min\.?|max\.?|")  # These may name a brand or a person.
# In digits that agree: more than chance would often give, and more than it ever would.
_SUSPECT, _CERTAIN = 2, 4


@np.errstate(all="ignore")
def total_rows(table: Table, values: Matrix, labels: list[str] | None) -> Mask:
    """The last or first rows, where they sum up the others. What may be chance is refused."""
    rows, names = np.arange(len(values)), labels or ["?"] * len(values)
    is_total, luck = rows < 0, 2 * np.log10(min(len(rows), 200) / 3)  # More rows, more chances.
    if table.source.dialect.footer is not None or len(rows) < 3:
        return is_total
    is_named = np.array([bool(_NAME.fullmatch(name)) for name in names])
    doubtful = [row for row in rows[is_named] if re.fullmatch(_PLAIN, names[row], re.I)]
    doubtful += [rows[-1]] * bool(is_named[-1] and (values[-1] > 1.5 * values[:-1].max(0)).any())
    for order, least in ((rows, 2), (rows[::-1], 3)):
        for split in rows[least:][-12 if len(rows) > 200 else 0 :]:
            block = order[split:] if split + 12 >= len(rows) else order[split : split + 1]
            digits, adds_up = _agreement(values[block], values[order[:split]])
            is_sure = (digits > 0) & is_named[block] | (adds_up & (digits > _CERTAIN + luck))
            if labels and is_sure.any() and digits.min() > 0 and block[-1] == order[-1]:
                is_total[block] = True
                break
            bar = _SUSPECT + (luck if adds_up[0] else np.inf) if block[0] != order[-1] else _SUSPECT
            is_odd = (block == block[0]) & (digits > bar) & (adds_up | bool(labels))
            doubtful += block[is_odd | (is_sure & (digits > _SUSPECT))].tolist()
    if unexplained := [row for row in doubtful if not is_total[row]]:
        fix = f"Delete it, or say how many such rows end the table, even 0, with {option('footer')}"
        raise table.source.error(f"this row may be a total. {fix}.", table.lines[unexplained[0]])
    return is_total


def _agreement(block: Matrix, others: Matrix) -> tuple[np.ndarray, Mask]:
    """In how many digits each row is a statistic of the others, and whether a sum or a mean."""
    found = [others.sum(0), others.mean(0), others.std(0), others.std(0, ddof=1)]
    found += [*np.percentile(others, range(0, 101, 25), axis=0), 0 * found[0] + len(others)]
    # The place of each number's last digit other than 0, to which it may have been rounded.
    written = [f"{value:.9e}".partition("e") for value in np.nan_to_num(block).flat]
    step = 10.0 ** np.reshape([int(e) - len(m.strip("-0")[2:]) for m, _, e in written], block.shape)
    slack = 0.501 * np.minimum(step, np.maximum(np.abs(block) / 100, 1))
    fits = (np.abs(np.array(found)[:, None] - block) <= slack) | np.isnan(block)
    digits = np.nansum(np.log10(1 + (np.ptp(others, axis=0) + abs(block - found[1]) / 2) / step), 1)
    # A statistic of its own for each column is easier to meet by chance, and a twin's by far.
    is_twin = (block[:, None] == others).all(axis=2).any(axis=1)
    digits -= ~fits.all(axis=2).any(axis=0) * (0.6 * block.shape[1] + 99 * is_twin)
    return digits * fits.any(axis=0).all(axis=1), fits[:2].all(axis=2).any(axis=0)
