"""Turns a method, and the user's changes to it, into the parts that an Explorer will use."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from autotelic.errors import InputError
from autotelic.explorer.limits import LimitOptions
from autotelic.host.hooks import PARTS
from autotelic.host.options import check_options, construct, plain, whole_number
from autotelic.host.parts import Part, find_part, split_spec
from autotelic.host.registry import installed
from autotelic.interfaces import Method

DEFAULT_METHOD = "frontier"
DEFAULT_FORWARD = "local"

KEYS = ("method", *PARTS, "limits", "warmup")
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
    limits: LimitOptions | None
    """None where nothing is ever held back."""
    warmup: int

    def to_config(self) -> dict[str, Any]:
        """Return the config that spells all of this out."""
        config: dict[str, Any] = {"method": self.source.name, "warmup": self.warmup}
        config.update({kind: part.to_config() for kind, part in self.parts.items()})
        if self.limits:
            config["limits"] = plain(attrs.asdict(self.limits, filter=lambda _, v: v is not None))
        return config


def resolve_recipe(
    config: Mapping[str, Any],
    horizon: int,
    base: Path = Path(),
    providers: Mapping[str, str] | None = None,
) -> Recipe:
    """Resolve the `KEYS` of a config. `providers` names the distribution meant for each kind."""
    given = {key: config[key] for key in KEYS if config.get(key) is not None}
    recipe = _resolve(given, horizon, base, providers or {})
    for key in given:
        if key not in ("method", "warmup") and not _uses(recipe, key):
            if key == "maturation" and _is_instant(find_part(key, given[key], base)):
                continue
            raise UnusedPartError(_why_unused(recipe, key), key)
    return recipe


def _resolve(
    given: Mapping[str, Any], horizon: int, base: Path, providers: Mapping[str, str]
) -> Recipe:
    source = find_part("method", given.get("method", DEFAULT_METHOD), base, providers.get("method"))
    method = source.target
    if not isinstance(method, Method):
        raise InputError(f"The {source} must be an autotelic.Method, not {method!r}.")
    parts: dict[str, Part] = {}

    def add(kind: str, fallback: str | None, asker: Part) -> None:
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
        add("competence", None, source)
        if "maturation" in given or "maturation" in method.parts:
            add("maturation", None, source)
    elif getattr(selector.target, "explores", "actions") != "actions":
        raise InputError(
            f"The {selector} can only choose goals, but the {source} chooses actions. "
            "Change one of the two."
        )
    elif "partitioner" in parts or hasattr(selector.target, "learn"):
        add("forward", DEFAULT_FORWARD, selector)  # Its errors stand in for competences.
    if "partitioner" in parts:
        add("interest", None, parts["partitioner"])

    limits = None
    if "maturation" in parts and not _is_instant(parts["maturation"]):
        table = {
            **method.limits,
            **check_options(LimitOptions, given.get("limits", {}), "[limits]"),
        }
        limits = construct(LimitOptions, table, "[limits]")
    warmup = whole_number(given.get("warmup", min(method.warmup, horizon // 10)), "warmup", 0)
    ordered = {kind: parts[kind] for kind in PARTS if kind in parts}
    return Recipe(source=source, method=method, parts=ordered, limits=limits, warmup=warmup)


def _is_instant(schedule: Part) -> bool:
    return bool(getattr(schedule.target, "instant", False))


def _uses(recipe: Recipe, key: str) -> bool:
    return recipe.limits is not None if key == "limits" else key in recipe.parts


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
