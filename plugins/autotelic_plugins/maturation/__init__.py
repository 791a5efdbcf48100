"""Maturation schedules: when limits on goals and actions are lifted."""
