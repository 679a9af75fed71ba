"""The one place where users' tables become rows, and where ours become CSV."""

from simdm.tables.alternatives import Alternatives, read_alternatives
from simdm.tables.source import Dialect
from simdm.tables.writing import write_csv

__all__ = ["Alternatives", "Dialect", "read_alternatives", "write_csv"]
