"""Machines of very unequal difficulty, of which one runs at a time."""
