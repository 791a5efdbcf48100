"""The ask/tell core, and the structures that it shares with its components."""
