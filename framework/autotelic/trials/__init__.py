"""One table of trials, and the indexes over it."""
