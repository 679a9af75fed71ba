"""Searches that a learner steers: IEMO/D, co-evolution and Bayesian search."""
