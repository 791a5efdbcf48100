"""Competences: how well a goal was reached."""
