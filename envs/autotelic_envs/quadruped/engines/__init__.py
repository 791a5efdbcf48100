"""The simulators. Each module imports its own library, and is itself imported only when used."""
