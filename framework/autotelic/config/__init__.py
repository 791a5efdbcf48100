"""Configs: reading them, changing them from the command line, and checking one run's."""
