"""Checks for every part of an Explorer, and for methods."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from autotelic.conformance.rig import Rig, worlds_for
from autotelic.conformance.subjects import Subject
from autotelic.conformance.violations import during, require
from autotelic.conformance.worlds import AWKWARD, DEGENERATE, LONG, ORDINARY, PLAIN, World


def check_shapes(subject: Subject) -> None:
    """It returns finite numbers of the right shape and range, whatever the spaces and the batch.

    Follow its kind's interface. Arrays are batch first, even for one row or one dimension. A locked
    dimension has width 0, and a region may have no goals. Copy an array before changing it.
    """
    _play(subject, ORDINARY)


def check_degenerate_data(subject: Subject) -> None:
    """It gives finite results on empty, single, constant, all-zero, duplicate and outlying data.

    Guard each division, mean, logarithm and matrix inverse against the data named here.
    """
    _play(subject, DEGENERATE)


def check_inputs_unchanged(subject: Subject) -> None:
    """It leaves the arrays that it is given as they were.

    Work on a copy: write `x = x - y` for `x -= y`, and `np.sort(x)` for `x.sort()`.
    """
    meddlers = {name for rig in _play(subject, [PLAIN, AWKWARD]) for name in rig.meddlers}
    require(not meddlers, f"{' and '.join(sorted(meddlers))} changed an argument.")


def check_same_seed(subject: Subject) -> None:
    """The same seed gives the same results.

    Draw only from the constructor keyword `rng`, ignore the time of day, and keep nothing on the
    class or the module.
    """
    first, second = _play(subject, [LONG, LONG])
    require(first.agrees_with(second), "Two Explorers with one seed went different ways.")


def check_resume(subject: Subject) -> None:
    """An Explorer that is saved and loaded goes on exactly as it would have.

    Define get_state() and set_state(state) for all that it remembers, as JSON values and arrays.
    Tuples come back as lists. The host saves `rng`, but not generators made from it.
    """
    for whole in _play(subject, [LONG, AWKWARD]):
        rig = Rig(subject.part, whole.world)
        with during(rig.world.name), tempfile.TemporaryDirectory() as folder:
            for share in (0, 0.3, 0.7):
                rig.play(share).reload(Path(folder, str(share)))
            require(
                rig.play().agrees_with(whole),
                "The loaded Explorer went another way than one that was never saved.",
            )


def check_queries_change_nothing(subject: Subject) -> None:
    """reach() and predict() change nothing, so that testing a robot never affects its learning.

    Draw no random numbers and store nothing in them. Learn in update(view) or fit(memory).
    """
    (quiet,) = _play(subject, [PLAIN])
    asked = Rig(subject.part, quiet.world)
    for share in (0.2, 0.4, 0.6, 0.8):
        view = asked.play(share).explorer.view
        forward, memory = subject.kind == "forward", view.memory
        ask, known = (view.predict, memory.actions) if forward else (view.reach, memory.outcomes)
        first, second = (ask(1 - known[:8], memory.contexts[:8]) for _ in range(2))
        require(np.array_equal(first, second), "One question, asked twice, got two answers.")
    require(
        asked.play().agrees_with(quiet),
        "An Explorer that was questioned then explored unlike one that was not.",
    )


def _play(subject: Subject, worlds: Iterable[World]) -> list[Rig]:
    rigs = []
    for world in worlds_for(subject.part, worlds):
        with during(world.name):
            rigs.append(Rig(subject.part, world).play())
    return rigs
