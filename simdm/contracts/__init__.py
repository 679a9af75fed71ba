"""The laws that every part obeys. Run them on your own: each raises AssertionError on a breach."""

from simdm.contracts.search_parts import (
    check_decision_maker,
    check_drift,
    check_learner,
    check_problem,
    check_value,
)
from simdm.contracts.searches import check_operator, check_search
from simdm.contracts.sorters import check_sorter

__all__ = [
    "check_decision_maker",
    "check_drift",
    "check_learner",
    "check_operator",
    "check_problem",
    "check_search",
    "check_sorter",
    "check_value",
]
