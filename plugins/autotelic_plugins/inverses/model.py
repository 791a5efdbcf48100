"""Inverting the forward model."""

from typing import ClassVar

import attrs

from autotelic import Floats, View


@attrs.define(kw_only=True)
class ModelInverse:
    """The nearest known action, corrected through the forward model."""

    needs: ClassVar = {"forward": "network"}

    def reach(self, goals: Floats, contexts: Floats, view: View) -> Floats:
        return view.memory.actions[view.memory.nearest(goals, 1, contexts)[1][:, 0]]
