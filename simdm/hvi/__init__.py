"""The distribution of hypervolume improvement (Wang, Yang and Affenzeller, ICML 2024)."""

from simdm.hvi.distribution import HVIDistribution

__all__ = ["HVIDistribution"]
