"""The bundled methods: each a table of parts."""

from autotelic import Method

_REACHING = {
    "inverse": "local-linear",
    "variation": "distance-noise",
    "competence": "relative",
    "maturation": "none",
}
_RIAC = {"selector": "modes", "partitioner": "tree", "interest": "progress"}

FRONTIER = Method(
    summary="Goals just beyond the sparsest outcomes, reached through a learned forward model.",
    parts={
        "selector": "frontier",
        "variation": "model-guided",
        "inverse": "model",
        "forward": "network",
        "maturation": "none",
    },
    standby={"interest": "discovery", "partitioner": "tree"},
    warmup=300,
    twice=5,
    any_group=0.1,
)

ACTUATOR_RANDOM = Method(
    summary="Uniformly random actions (Baranes & Oudeyer, IV-F).",
    explores="actions",
    parts={"selector": "uniform", "inverse": "local-linear"},
)

ACTUATOR_RIAC = Method(
    summary="R-IAC: actions where prediction errors change fastest (Baranes & Oudeyer, IV-F).",
    explores="actions",
    parts={**ACTUATOR_RANDOM.parts, **_RIAC, "forward": "local"},
)

SAGG_RANDOM = Method(
    summary="Uniformly random goals (Baranes & Oudeyer, IV-F).",
    parts={**_REACHING, "selector": "uniform"},
)

SAGG_RIAC = Method(
    summary="Goals where competence changes fastest (Baranes & Oudeyer, II).",
    parts={**_REACHING, **_RIAC},
)

MCSAGG_OUT = Method(
    summary="SAGG-RIAC in a sphere of goals that grows with maturation (Baranes & Oudeyer, IV-D).",
    parts={**SAGG_RIAC.parts, "maturation": "plateau"},
)

MCSAGG_IN_OUT = Method(
    summary="mcsagg-out, with a growing window of actions too (Baranes & Oudeyer, IV-E).",
    parts=MCSAGG_OUT.parts,
    limits={"actions": True},
)

HERVOUET = Method(
    summary="SAGG-RIAC with UCT interest, merging regions and mean actions (Hervouet & Bourreau).",
    parts={
        **_REACHING,
        "selector": "proportional",
        "partitioner": "graph",
        "interest": "uct",
        "inverse": "mean-action",
    },
)

MODULAR_RANDOM = Method(
    summary="A random goal in a random group: modular goal babbling (Forestier & Oudeyer, 2016).",
    parts={
        "selector": "uniform",
        "inverse": "nearest",
        "variation": "gaussian",
        "maturation": "none",
    },
    warmup=300,
)

MODULAR_ACTIVE = Method(
    summary="modular-random, in the groups where competence changes (Forestier & Oudeyer, 2016).",
    parts={**MODULAR_RANDOM.parts, "competence": "squared"},
    standby={"interest": {"use": "progress", "window": 100}},
    warmup=300,
)
