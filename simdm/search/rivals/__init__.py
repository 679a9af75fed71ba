"""Published methods to compare with, run by pymoo. It is imported only once one is built."""

from simdm.search.rivals.adapter import PymooAlgorithm
from simdm.search.rivals.methods import NEMO0, NEMO2, NSGA2, RNSGA2, RVEA

__all__ = ["NEMO0", "NEMO2", "NSGA2", "RNSGA2", "RVEA", "PymooAlgorithm"]
