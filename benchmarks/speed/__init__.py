"""Timings of the learner and the commands. See measure_speed.py."""
