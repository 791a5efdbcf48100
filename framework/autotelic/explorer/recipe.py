"""Turns a method, and the user's changes to it, into the parts that an Explorer will use."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import InputError
from autotelic.host.building import Hosted
from autotelic.host.hooks import PARTS, PROJECT
from autotelic.host.options import whole_number
from autotelic.host.parts import Part, find_part, split_spec
from autotelic.host.registry import installed
from autotelic.interfaces.kinds import Method
from autotelic.spaces import Box

DEFAULT_METHOD = "frontier"
FALLBACKS = {"forward": "local", "competence": "relative", "limits": "sphere", "metric": "measured"}
"""The bundled parts that stand in when the Explorer needs a kind that nothing names."""

KEYS = ("method", *PARTS, "warmup")
"""The keys of a config that make up a recipe."""


class UnusedPartError(InputError):
    """The config gives a part that its method would ignore."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


@attrs.frozen(kw_only=True)
class Recipe:
    """Every part that an Explorer uses, and no other."""

    source: Part
    """The method, as it was named."""
    method: Method
    parts: Mapping[str, Part]
    standby: Mapping[str, Part]
    warmup: int

    def parts_for(self, grouped: bool) -> dict[str, Part]:
        """Return its parts, with any on standby that a goal space with or without groups needs."""
        parts = dict(self.parts)
        if grouped and "interest" in self.standby:
            parts.setdefault("interest", self.standby["interest"])
        elif not grouped and "interest" in parts and "partitioner" not in parts:
            if "partitioner" not in self.standby:
                raise UnusedPartError(
                    f'The {self.source} would ignore "interest", since the goal space has no '
                    "groups to choose among. Remove it, or give the Box groups.",
                    "interest",
                )
            parts["partitioner"] = self.standby["partitioner"]
        return {kind: parts[kind] for kind in PARTS if kind in parts}

    def needs(self, kind: str) -> bool:
        """Whether the method names a kind, or one of its parts asks for it."""
        return kind in self.method.parts or any(kind in p.needs for p in self.parts.values())

    def is_fallback(self, kind: str) -> bool:
        """Whether a part is just as it would be if nothing had named it."""
        fallback = find_part(kind, FALLBACKS[kind], prefer=PROJECT)
        return self.parts[kind].to_config() == fallback.to_config()

    def with_part(self, part: Part) -> "Recipe":
        """Return it with one part replaced."""
        return attrs.evolve(self, parts={**self.parts, part.kind: part})

    def to_config(self) -> dict[str, Any]:
        """Return the config that spells all of this out."""
        config: dict[str, Any] = {"method": self.source.name, "warmup": self.warmup}
        config.update({kind: part.to_config() for kind, part in self.parts.items()})
        return config


def resolve_recipe(
    config: Mapping[str, Any],
    horizon: int,
    base: Path = Path(),
    providers: Mapping[str, str] | None = None,
    stored: Mapping[str, Any] | None = None,
) -> Recipe:
    """Resolve the `KEYS` of a config.

    `providers` names the distribution meant for each kind. `stored` is a folder's config, which
    this one changes. What it no longer needs of that is dropped, and not refused.
    """
    given = {key: config[key] for key in KEYS if config.get(key) is not None}
    recipe = _resolve({**(stored or {}), **given}, horizon, base, providers or {})
    for key in given:
        if key not in ("method", "warmup") and not _uses(recipe, key):
            if key == "maturation" and find_part(key, given[key], base).declared("instant"):
                continue
            if key == "competence" and key in recipe.parts and recipe.is_fallback(key):
                continue
            raise UnusedPartError(_why_unused(recipe, key), key)
    return recipe


def pilot_limits(recipe: Recipe) -> Part | None:
    """Return the limits for the pilot run that a recipe needs, or None if it needs none."""
    limits = recipe.parts.get("limits")
    options = _shape(limits).call("pilot") if limits else None
    return None if limits is None or options is None else limits.with_options(options)


def as_if_piloted(limits: Part, actions: Floats, action_space: Box) -> Part:
    """Return the limits with the options that a pilot's actions give them, if they need any."""
    if (shape := _shape(limits)).call("pilot") is None:
        return limits
    return limits.with_options(shape.call("after_pilot", np.atleast_2d(actions), action_space))


def _shape(limits: Part) -> Hosted:
    return Hosted(limits, np.random.default_rng(0))


def _resolve(
    given: Mapping[str, Any], horizon: int, base: Path, providers: Mapping[str, str]
) -> Recipe:
    source = find_part("method", given.get("method", DEFAULT_METHOD), base, providers.get("method"))
    method = source.target
    if not isinstance(method, Method):
        raise InputError(f"The {source} must be an autotelic.Method, not {method!r}.")
    parts: dict[str, Part] = {}

    def add(kind: str, fallback: Any, asker: Part) -> None:
        if kind not in PARTS:
            raise InputError(f'The {asker} needs a "{kind}", but the kinds are {", ".join(PARTS)}.')
        if kind in parts:
            return
        own = method.parts.get(kind, fallback)
        if own is None and kind not in given:
            raise InputError(f"The {source} has no {kind}. Name one; see: autotelic plugins")
        use, options = split_spec(kind, given.get(kind))
        if use is None:
            # A name that a method or a part gives means its own distribution's, even in a clash.
            author = source if kind in method.parts else asker
            own_use, own_options = split_spec(kind, own)
            parts[kind] = find_part(
                kind,
                {"use": own_use, **own_options, **options},
                author.file.parent if author.file else base,
                author.entry.distribution if author.entry else None,
            )
        else:
            parts[kind] = find_part(kind, given[kind], base, providers.get(kind))
        for needed, name in parts[kind].needs.items():
            add(needed, name, parts[kind])

    add("selector", None, source)
    add("inverse", None, source)
    selector = parts["selector"]
    if method.explores == "goals":
        add("variation", None, source)
        add("competence", FALLBACKS["competence"], source)
        if "maturation" in given or "maturation" in method.parts:
            add("maturation", None, source)
    elif selector.declared("explores") != "actions":
        raise InputError(
            f"The {selector} can only choose goals, but the {source} chooses actions. "
            "Change one of the two."
        )
    elif "partitioner" in parts or selector.overrides("learn"):
        add("forward", FALLBACKS["forward"], selector)  # Its errors stand in for competences.
    if "partitioner" in given and "partitioner" in method.standby:
        add("partitioner", method.standby["partitioner"], source)
    if "partitioner" in parts or "interest" in given.keys() & method.standby:
        add("interest", method.standby.get("interest"), source)
    if "maturation" in parts and not parts["maturation"].declared("instant"):
        add("limits", {"use": FALLBACKS["limits"], **method.limits}, source)
    add("metric", FALLBACKS["metric"], source)
    warmup = whole_number(given.get("warmup", min(method.warmup, horizon // 10)), "warmup", 0)
    ordered = {kind: parts[kind] for kind in PARTS if kind in parts}
    for kind in sorted(method.standby):  # The interest first, or a partitioner would bring one.
        add(kind, method.standby[kind], source)
    standby = {kind: part for kind, part in parts.items() if kind not in ordered}
    return Recipe(source=source, method=method, parts=ordered, standby=standby, warmup=warmup)


def _uses(recipe: Recipe, key: str) -> bool:
    """Whether a part has any say in what the robot does."""
    parts = recipe.parts
    if key != "competence" or key not in parts:
        return key in parts
    # Competences are always recorded, but only these act on them.
    return (
        recipe.needs(key)
        or "limits" in parts
        or ("interest" in parts and not parts["interest"].overrides("score"))
        or parts["selector"].overrides("learn")
        or parts["variation"].overrides("rollouts")
    )


def _why_unused(recipe: Recipe, key: str) -> str:
    users = []
    for entry in installed().of_kind("method"):
        with contextlib.suppress(InputError):  # Someone's broken method is not this config's fault.
            if _uses(_resolve({"method": entry.qualified_name}, 0, Path(), {}), key):
                users.append(entry.name)
    return (
        f'The {recipe.source}, with the {recipe.parts["selector"]}, would ignore "{key}". '
        f"Remove it, or choose a method that uses it: {', '.join(users)}."
    )
