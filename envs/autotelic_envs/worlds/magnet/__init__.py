"""A crane whose magnet starts to work half way through a run."""
