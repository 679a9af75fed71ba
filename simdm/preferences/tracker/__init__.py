"""The tracker: a learner that allows for changes of mind and for slips."""

from simdm.preferences.tracker.learner import Tracker
from simdm.preferences.tracker.prior import Prior, fit_prior

__all__ = ["Prior", "Tracker", "fit_prior"]
