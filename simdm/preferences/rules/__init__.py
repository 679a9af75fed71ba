"""The learner `brb`: a decision maker's values as a few readable rules."""

from simdm.preferences.rules.learner import RuleLearner

__all__ = ["RuleLearner"]
