"""Surprise as an interest measure, and a method that uses it."""

from collections.abc import Iterator

import autotelic


@autotelic.hookimpl
def autotelic_interest_measures() -> Iterator[autotelic.Component]:
    yield autotelic.Component(
        "surprise", "autotelic_surprise.measure:Surprise", examples=[{"window": 1, "memory": 0}]
    )


@autotelic.hookimpl
def autotelic_methods() -> Iterator[autotelic.Component]:
    method = autotelic.Method(
        summary="Goals where competence is hardest to foresee.",
        parts={
            "selector": "modes",
            "partitioner": "tree",
            "interest": "surprise",
            "inverse": "local-linear",
            "variation": "distance-noise",
            "competence": "relative",
        },
    )
    yield autotelic.Component("sagg-surprise", method)
