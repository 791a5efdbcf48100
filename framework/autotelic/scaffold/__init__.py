"""`autotelic new`: writes a plugin project from templates."""
