"""How near each method gets to test goals, beside tuned pyribs. See measure_accuracy.py."""
