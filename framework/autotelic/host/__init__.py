"""The plugin host: hooks, discovery, and building a component from its name and options."""
