"""Interest measures: which regions deserve goals."""
