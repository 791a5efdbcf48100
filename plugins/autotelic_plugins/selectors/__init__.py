"""Selectors: which goals to try."""
