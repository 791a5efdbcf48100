"""Partitioners: where to split and merge regions."""
