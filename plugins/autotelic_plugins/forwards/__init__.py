"""Forward models: actions to predicted outcomes."""
