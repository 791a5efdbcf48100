"""Worlds of several objects, in which it matters which object a learner practises on."""
