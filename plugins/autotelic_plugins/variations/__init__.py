"""Variations: which action to try for a goal."""
