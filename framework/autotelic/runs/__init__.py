"""A run: an Explorer driven against an environment, tested as it goes, and stored in a folder."""
