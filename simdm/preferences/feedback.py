"""What a decision maker says."""

from numbers import Integral

from simdm.arrays import Matrix
from simdm.errors import InputError

Feedback = int | None
"""The row that was chosen, or None for "cannot tell"."""


def checked(feedback: Feedback, options: Matrix) -> Feedback:
    if feedback is None:
        return None
    if not isinstance(feedback, Integral) or not 0 <= feedback < len(options):
        cause = f"a choice is a row from 0 to {len(options) - 1} or None, not {feedback!r}."
        raise InputError(cause)
    return int(feedback)
