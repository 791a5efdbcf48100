"""Inverse models: goals to actions."""
