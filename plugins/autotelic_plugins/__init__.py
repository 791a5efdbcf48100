"""Every bundled algorithm. They register as anyone's plugin does, and load when used."""

from collections.abc import Iterator

import autotelic


def _offer(package: str, targets: dict[str, str]) -> Iterator[autotelic.Component]:
    for name, target in targets.items():
        yield autotelic.Component(name, f"{__name__}.{package}{target}")


@autotelic.hookimpl
def autotelic_partitioners() -> Iterator[autotelic.Component]:
    return _offer(
        "partitioners.", {"tree": "tree:Tree", "graph": "graph:Graph", "grid": "grid:Grid"}
    )


@autotelic.hookimpl
def autotelic_interest_measures() -> Iterator[autotelic.Component]:
    targets = {
        "progress": "windowed:WindowedProgress",
        "positive-progress": "windowed:PositiveProgress",
        "timestamped": "timestamped:TimestampedProgress",
        "uct": "timestamped:UCT",
        "improvement": "outcomes:Improvement",
        "discovery": "outcomes:Discovery",
        "novelty": "baselines:Novelty",
        "error": "baselines:Error",
        "uniform": "baselines:Uniform",
    }
    return _offer("interests.", targets)


@autotelic.hookimpl
def autotelic_maturation_schedules() -> Iterator[autotelic.Component]:
    targets = {
        "none": "fixed:Mature",
        "plateau": "by_progress:Plateau",
        "proportional": "by_progress:Proportional",
        "linear": "fixed:Linear",
        "saturation": "saturation:Saturation",
    }
    return _offer("maturation.", targets)


@autotelic.hookimpl
def autotelic_limit_shapes() -> Iterator[autotelic.Component]:
    return _offer("limits:", {"sphere": "Sphere"})


@autotelic.hookimpl
def autotelic_metrics() -> Iterator[autotelic.Component]:
    return _offer("metric:", {"measured": "Measured"})


@autotelic.hookimpl
def autotelic_inverse_models() -> Iterator[autotelic.Component]:
    targets = {
        "nearest": "lookup:Nearest",
        "local-linear": "local_linear:LocalLinear",
        "mean-action": "lookup:MeanAction",
        "model": "model:ModelInverse",
    }
    return _offer("inverses.", targets)


@autotelic.hookimpl
def autotelic_forward_models() -> Iterator[autotelic.Component]:
    return _offer("forwards.", {"local": "local:LocalRegression", "network": "network:Network"})


@autotelic.hookimpl
def autotelic_goal_selectors() -> Iterator[autotelic.Component]:
    targets = {
        "modes": "by_region:Modes",
        "proportional": "by_region:Proportional",
        "greedy": "by_region:Greedy",
        "uniform": "uniform:Uniform",
        "alp-gmm": "alp_gmm:AlpGmm",
        "frontier": "frontier:Frontier",
    }
    return _offer("selectors.", targets)


@autotelic.hookimpl
def autotelic_variations() -> Iterator[autotelic.Component]:
    targets = {
        "distance-noise": "distance_noise:DistanceNoise",
        "gaussian": "gaussian:Gaussian",
        "model-guided": "model_guided:ModelGuided",
    }
    return _offer("variations.", targets)


@autotelic.hookimpl
def autotelic_competences() -> Iterator[autotelic.Component]:
    return _offer("competences.", {"relative": "distance:Relative", "squared": "distance:Squared"})


@autotelic.hookimpl
def autotelic_methods() -> Iterator[autotelic.Component]:
    targets = {
        "frontier": "FRONTIER",
        "actuator-random": "ACTUATOR_RANDOM",
        "actuator-riac": "ACTUATOR_RIAC",
        "sagg-random": "SAGG_RANDOM",
        "sagg-riac": "SAGG_RIAC",
        "mcsagg-out": "MCSAGG_OUT",
        "mcsagg-in-out": "MCSAGG_IN_OUT",
        "hervouet": "HERVOUET",
        "modular-random": "MODULAR_RANDOM",
        "modular-active": "MODULAR_ACTIVE",
    }
    return _offer("methods:", targets)
