"""Bayesian search, for problems on which every evaluation counts."""

from simdm.search.bayes.search import Bayes

__all__ = ["Bayes"]
