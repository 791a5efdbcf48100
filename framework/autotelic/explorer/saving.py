"""Puts an Explorer into a folder, and takes it out again without running the folder's code."""

import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from autotelic.errors import InputError
from autotelic.explorer.recipe import KEYS, resolve_recipe
from autotelic.explorer.trials import STORED
from autotelic.host.building import Hosted
from autotelic.host.options import respell
from autotelic.host.parts import Part, is_unpackaged, split_spec
from autotelic.storage.files import pack, read_tree, reading, write_tree
from autotelic.storage.folder import Folder, claimed, versions

if TYPE_CHECKING:
    from autotelic.explorer.explorer import Explorer

AnyExplorer = TypeVar("AnyExplorer", bound="Explorer")


class Receipt(NamedTuple):
    """What an Explorer last wrote to a folder or read from it."""

    token: str
    rollouts: int


def manifest_of(explorer: "Explorer", *others: Part) -> dict[str, Any]:
    """Return what run.json says about an Explorer, and about any other parts that go with it."""
    recipe = explorer._recipe
    entries = [
        part.entry for part in (recipe.source, *recipe.parts.values(), *others) if part.entry
    ]
    needed = [name for e in entries for name in (e.distribution, *e.component.requires)]
    return {
        "config": {**recipe.to_config(), "horizon": explorer.view.horizon},
        "explores": recipe.method.explores,
        "providers": {entry.kind: entry.distribution for entry in entries},
        "spaces": {
            "action_space": explorer.action_space,
            "goal_space": explorer.goal_space,
            "context_space": explorer.context_space,
        },
        "origin": explorer.origin,
        "versions": versions(needed),
    }


def state_of(part: Hosted) -> dict[str, Any]:
    """Return a component's state, once it is known to be plain data."""
    state = part.get_state()
    try:
        pack(state, {})
    except TypeError as error:
        raise part.fault(f"returned from get_state() what cannot be saved: {error}") from None
    return state


def save(explorer: "Explorer", path: Path) -> None:
    """Store the Explorer in a new folder, or bring up to date one that only it has written."""
    folder = Folder(path)
    with claimed(path, folder.manifest.name):
        receipt = explorer._saves.get(path.resolve())
        if folder.state.exists() and (
            receipt is None
            or receipt.token != read_tree(folder.state, "token")
            or "environment" in folder.read_manifest()["config"]
        ):
            raise InputError(
                f"{path} holds another run, which saving would overwrite. Choose another folder."
            )
        if not folder.state.exists():
            if folder.manifest.exists() and receipt is None:
                raise InputError(f"{path} holds the start of another run. Choose another folder.")
            explorer._saves[path.resolve()] = Receipt("", 0)
            folder.write_manifest(manifest_of(explorer))
        checkpoint(explorer, folder)


def checkpoint(explorer: "Explorer", folder: Folder, **more: Any) -> None:
    """Store the new rollouts, then the state that accounts for them."""
    state = {"explorer": explorer._get_state(), **more}
    store_rollouts(explorer, folder)
    receipt = Receipt(secrets.token_hex(8), explorer.rollouts)
    write_tree(folder.state, {**receipt._asdict(), **state})
    explorer._saves[folder.path.resolve()] = receipt


def store_rollouts(explorer: "Explorer", folder: Folder) -> None:
    """Store the rollouts that the folder's state does not account for."""
    since = explorer._saves.get(folder.path.resolve(), Receipt("", 0)).rollouts
    if since < explorer.rollouts:
        folder.write_rollouts(explorer._log.rows, explorer._metadata, STORED, since)


def restore(explorer: "Explorer", folder: Folder) -> dict[str, Any]:
    """Bring a new Explorer to the folder's last checkpoint, and return all that is stored."""
    state = read_tree(folder.state)
    with reading(folder.state):
        total = state["rollouts"]
        for columns, metadata in folder.read_rollouts(total):
            kept = {field: column[: total - explorer.rollouts] for field, column in columns.items()}
            explorer._restore_rollouts(kept, {r: note for r, note in metadata.items() if r < total})
        explorer._set_state(state["explorer"])
        explorer._saves[folder.path.resolve()] = Receipt(state["token"], total)
    return state


def load(
    cls: type[AnyExplorer], path: Path, trust: Iterable[str | Path], parts: Mapping[str, Any]
) -> AnyExplorer:
    """Build the Explorer that a folder describes, and restore it."""
    folder = Folder(path)
    manifest = folder.read_manifest()
    again = respell(parts, KEYS, "Explorer.load")
    trust = [trust] if isinstance(trust, str | Path) else list(trust)
    with reading(folder.manifest):
        saved = manifest["config"]
        config = {key: saved[key] for key in ("limits", "warmup") if key in saved}
        for kind in KEYS:
            if kind in saved and kind not in config and kind not in again:
                config[kind] = trusted_spec(kind, saved[kind], trust, folder)
            elif isinstance(again.get(kind), type) and kind in saved:
                again[kind] = {**saved[kind], "use": again[kind]}
        horizon, providers = saved["horizon"], manifest["providers"]
    recipe = resolve_recipe({**config, **again}, horizon, providers=providers)
    explorer = cls(**manifest["spaces"], method=recipe, origin=manifest["origin"], horizon=horizon)
    restore(explorer, folder)
    return explorer


def trusted_spec(
    kind: str, spec: Any, trust: Iterable[str | Path], folder: Folder
) -> dict[str, Any]:
    """Return a saved part's table, if it is an installed plugin or code that the user trusts."""
    use, options = split_spec(kind, spec)
    if use.startswith("<"):
        raise InputError(
            f"The {kind} in {folder.manifest} was an object, {use}, which a folder cannot hold. "
            f"In Python, pass it again: Explorer.load(folder, {kind}=...)."
        )
    if is_unpackaged(kind, use):
        source, _, attribute = use.rpartition(":")
        is_file = source.endswith(".py")
        vouched = [
            item
            for item in trust
            if (Path(item).name == Path(source).name if is_file else str(item) in (use, source))
        ]
        if not vouched:
            raise InputError(
                f'{folder.manifest} names "{use}" as its {kind}, and that is not an installed '
                f"plugin. To run that code, add --trust {source} (the path that it has here), "
                f'or in Python trust=["{source}"].'
            )
        use = f"{Path(vouched[0]).resolve()}:{attribute}" if is_file else use
    return {"use": use, **options}
