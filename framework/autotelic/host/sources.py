"""Finds the user's own modules and what they import, without running any of them."""

import ast
import collections
import contextlib
import functools
import hashlib
import importlib.util
import inspect
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from autotelic.host.bytecode import code_text, nested

_OURS = ("autotelic", "autotelic_plugins", "autotelic_envs")


class Source(NamedTuple):
    """What a module's text says."""

    digest: str
    """Comments, docstrings, layout and the block under `__name__ == "__main__"` do not count."""
    imports: frozenset[str]
    """The names that it may import anywhere, with their dots if they are relative."""
    departures: str = ""
    """How the module in memory differed from this text, when it was first looked at."""


class Local(NamedTuple):
    """One of the user's own modules."""

    name: str
    file: Path
    module: ModuleType | None = None
    """The module, if Python has imported it."""

    @classmethod
    def at(cls, name: str, file: Path) -> "Local":
        """Return the module of this name that a file holds."""
        held = file_of(module := sys.modules.get(name))
        if held and (held == file or held.resolve() == file.resolve()):
            return cls(name, held, module)
        return cls(name, file)

    @property
    def label(self) -> str:
        """Its path from the folder that it is imported from, such as "lab/kinematics.py"."""
        depth = self.name.count(".") + (self.file.name == "__init__.py")
        return "/".join(self.file.parts[-1 - depth :])

    @property
    def source(self) -> Source:
        """The text that runs: as it was imported, or else as it is now."""
        if self.module is None or (spec := self.module.__spec__) is None:
            return self.on_disk
        if not (source := remembered(self.module)):
            source = self.on_disk
            if type(spec.loader) is SourceFileLoader:  # Others, such as pytest's, rewrite code.
                source = source._replace(departures=_departures(self.module, self.file))
            remember(spec, source)
        return source

    @property
    def on_disk(self) -> Source:
        """The text as it is now."""
        return read_source(self.file.read_bytes() if self.file.is_file() else b"")

    def imported(self) -> set[str]:
        """Return the full names of what it may import, and of the packages around those and it."""
        package = self.name if self.file.name == "__init__.py" else self.name.rpartition(".")[0]
        names = {package}
        for name in self.source.imports:
            with contextlib.suppress(ImportError):  # It has more dots than there are packages.
                names.add(importlib.util.resolve_name(name, package))
        return with_packages(names)


class Finder:
    """Has Python import chosen modules from chosen files, and remembers the text of each."""

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (file := self.files.get(name)) is None or not file.is_file():
            return None
        return importlib.util.spec_from_file_location(name, file, loader=_Loader(name, str(file)))


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        # Python's cached bytecode misses an edit that keeps the size, within the same second.
        text = Path(self.path).read_bytes()
        remember(module.__spec__, read_source(text))
        exec(compile(text, self.path, "exec", dont_inherit=True), vars(module))


def remember(spec: ModuleSpec | None, source: Source) -> None:
    """Note a module's text on its spec, which a reload replaces."""
    vars(spec)["autotelic_source"] = source


def remembered(module: object) -> Source | None:
    """Return what `remember` noted."""
    return getattr(inspect.getattr_static(module, "__spec__", None), "autotelic_source", None)


def short_hash(data: bytes) -> str:
    """Return sixteen letters that stand for some bytes."""
    return hashlib.sha256(data).hexdigest()[:16]


def file_of(module: object) -> Path | None:
    """Return a module's Python file, if it has one."""
    file = inspect.getattr_static(module, "__file__", None)
    return Path(file) if isinstance(file, str) and file.endswith(".py") else None


def is_installed(name: str, place: Path) -> bool:
    """Whether a module is one whose version stands for its code."""
    return (
        name.partition(".")[0] in _OURS
        or not {"site-packages", "dist-packages"}.isdisjoint(place.parts)
        or place.is_relative_to(_standard_library())
    )


def with_packages(names: Iterable[str]) -> set[str]:
    """Return some modules' names, and those of the packages around them."""
    return {name.rsplit(".", up)[0] for name in names if name for up in range(name.count(".") + 1)}


def with_imports(roots: Iterable[Local], beside: Path | None = None) -> list[Local]:
    """Return some modules, and the user's own that they import, directly or not."""
    found = list(roots)
    seen = {each.name for each in found}
    for each in found:  # It grows on the way.
        names = each.imported() - seen
        seen |= names
        found += filter(None, (find_local(name, beside) for name in sorted(names)))
    return found


def find_local(name: str, beside: Path | None = None) -> Local | None:
    """Return the user's own module of this name, if there is one.

    One in the folder `beside` comes before any other of theirs, but not before an installed one.
    """
    top, *inner = name.split(".")
    if top in _OURS or top == "__main__":
        return None
    file, folders = _find_top(top)
    if any(is_installed(top, place) for place in ([file] if file else folders)):
        return None
    if beside and (near := _look_in([beside], top))[0]:
        file, folders = near
    elif beside and not file and (beside / top).is_dir():
        folders = [beside / top, *folders]
    elif loaded := file_of(sys.modules.get(name)):
        return None if is_installed(name, loaded) else Local.at(name, loaded)
    for part in inner:
        file, folders = _look_in(folders, part)
    return Local.at(name, file) if file and file.suffix == ".py" else None


@functools.lru_cache(4096)
def read_source(text: bytes) -> Source:
    """Parse a module's text."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):  # It is an error only if something does import it.
        return Source(short_hash(text), frozenset())
    for node in tree.body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            node.body = []
    imports = set[str]()
    for inner in ast.walk(tree):
        match inner:
            case ast.Import(names):
                imports.update(alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                package = "." * level + f"{module}." * bool(module)
                imports.update(package + alias.name for alias in names)
            case ast.Call(
                ast.Name("import_module") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(name)), *_],
            ):
                imports.add(name)
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(inner):
                del inner.body[0]
    return Source(short_hash(ast.unparse(tree).encode()), frozenset(imports))


@functools.cache
def _standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib"))


def _find_top(name: str) -> tuple[Path | None, list[Path]]:
    """Return the file and the folders that Python would find for a name without dots."""
    for finder in sys.meta_path:
        if isinstance(finder, Finder) or not hasattr(finder, "find_spec"):
            continue
        if spec := finder.find_spec(name, None):
            if spec.origin in ("built-in", "frozen"):
                return _standard_library(), []
            folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
            return Path(spec.origin) if spec.origin else None, folders
    return None, []


def _look_in(folders: list[Path], name: str) -> tuple[Path | None, list[Path]]:
    for folder in folders:
        if (file := folder / name / "__init__.py").is_file():
            return file, [file.parent]
        if (file := folder / f"{name}.py").is_file():
            return file, []
    return None, [folder / name for folder in folders if (folder / name).is_dir()]


def _departures(module: ModuleType, file: Path) -> str:
    """Describe the functions and literals in which a module differs from its file.

    Python keeps no record of the text that it imported, and the file may have been edited since.
    """
    try:
        tree = ast.parse(file.read_bytes())
        compiled = set(nested(compile(tree, file, "exec", dont_inherit=True)))
    except (OSError, SyntaxError, ValueError):
        tree, compiled = ast.Module([], []), set()
    moved = {code_text(code) for code in _functions(module, file) if code not in compiled}
    edited = moved and moved - {code_text(code) for code in compiled}
    stores = collections.Counter(
        node.id if isinstance(node, ast.Name) else node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store)
    )
    return "".join(sorted({*edited, *_other_literals(vars(module), tree.body, stores)}))


def _functions(owner: ModuleType | type, file: Path) -> Iterator[CodeType]:
    for name, value in vars(owner).items():
        if inspect.isfunction(value) and Path(value.__code__.co_filename) == file:
            yield value.__code__
        elif isinstance(owner, ModuleType) and isinstance(value, type) and value.__name__ == name:
            yield from _functions(value, file)


def _other_literals(
    held: Mapping[str, Any], body: list[ast.stmt], stores: Mapping[str, int]
) -> Iterator[str]:
    for node in body:
        match node:
            case ast.ClassDef(name) if isinstance(held.get(name), type):
                yield from _other_literals(vars(held[name]), node.body, stores)
            case ast.Assign([ast.Name(name)], ast.Constant(written)) if stores[name] == 1:
                if isinstance(value := held.get(name), int | float | str) and value != written:
                    yield f"{name} = {value!r}"
