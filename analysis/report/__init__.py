"""Figures from events and summaries, and the page that holds them."""
