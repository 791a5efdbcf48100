"""Asks pluggy for a plugin's hooks, and reports what was meant as a hook but is not one."""

import difflib
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

import pluggy

from autotelic.host.hooks import KINDS, PROJECT

Complain = Callable[[str, str], None]
"""Takes what is wrong with a plugin, and the fix."""

HOOKS = {kind.hook: name for name, kind in KINDS.items()}
"""The kind that each hook offers."""

_PREFIX = f"{PROJECT}_"


def implementations(plugin: object, complain: Complain) -> list[tuple[str, Callable[..., Any]]]:
    """Return the plugin's hooks, each with its kind.

    The caller calls them one by one. Through pluggy, the first to raise would silence the rest,
    and nothing would say which plugin a component came from.
    """
    manager = _manager()
    try:
        manager.register(plugin)
    except Exception as error:
        complain(f"has an invalid hook: {' '.join(str(error).split())}", "Hooks take no arguments.")
        return []
    found = []
    for caller in manager.get_hookcallers(plugin) or []:
        for each in caller.get_hookimpls():
            if caller.name not in HOOKS:
                if not each.optionalhook:  # That is how a plugin allows for later versions' hooks.
                    complain(f"defines {caller.name}(), which is no hook", _advice(caller.name))
            elif each.wrapper or each.hookwrapper:
                complain(f"marks {caller.name}() as a wrapper", "Use a bare @autotelic.hookimpl.")
            else:
                found.append((HOOKS[caller.name], each.function))
    for name in dir(plugin):
        # Like pluggy, run no property or module __getattr__ just to look.
        member = inspect.getattr_static(plugin, name, None)
        meant = name.startswith(_PREFIX) and callable(member) and _nearest(name)
        if meant and manager.parse_hookimpl_opts(plugin, name) is None:
            rename = "" if name in HOOKS else f" {_advice(name)}"
            complain(
                f"does not mark {name}() as a hook",
                f"Put @autotelic.hookimpl, and no other decorator, above it.{rename}",
            )
    return found


def needs_instance(plugin: object) -> bool:
    """Whether this is a class whose hooks take `self`. Any other class may be unsafe to build."""
    return isinstance(plugin, type) and any(
        inspect.isfunction(member)
        and inspect.signature(member).parameters
        and _manager().parse_hookimpl_opts(plugin, name) is not None
        for name, member in inspect.getmembers_static(plugin)
    )


def _manager() -> pluggy.PluginManager:
    specifications = ModuleType("specifications")
    for hook in HOOKS:
        setattr(specifications, hook, pluggy.HookspecMarker(PROJECT)(lambda: None))
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(specifications)
    return manager


def _nearest(name: str) -> str | None:
    # The prefix is left out, because it alone would make any two names look alike.
    hooks = {kind: KINDS[kind].hook for kind in KINDS}
    hooks.update({hook.removeprefix(_PREFIX): hook for hook in HOOKS})
    close = difflib.get_close_matches(name.removeprefix(_PREFIX), hooks, n=1, cutoff=0.7)
    return hooks[close[0]] if close else None


def _advice(name: str) -> str:
    nearest = _nearest(name)
    return f'Did you mean "{nearest}"?' if nearest else f"The hooks: {', '.join(HOOKS)}."
