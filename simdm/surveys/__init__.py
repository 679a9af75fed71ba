"""What recorded choices say about the people who made them, and whether they changed."""

from simdm.surveys.artificial import decision_makers

__all__ = ["decision_makers"]
