"""Sorters compared on a real usage log."""
