"""Reads a config from a file, a bundled example or a dict, and applies KEY=VALUE changes."""

import contextlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from autotelic.errors import InputError, spelling, suggestion
from autotelic.host.hooks import KINDS
from autotelic.storage.text import read_text

MAX_MEGABYTES = 2
MAX_NESTING = 20

_EXAMPLES = Path(__file__).with_name("examples")

Source = str | Path | Mapping[str, Any]


class Document(NamedTuple):
    """A config that has been read but not checked."""

    table: dict[str, Any]
    base: Path
    """The folder that its paths are relative to."""
    label: str
    """What errors call it; empty for a dict."""

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Put the document's name before any refusal."""
        try:
            yield
        except InputError as error:
            if self.label:
                error.args = (f"{self.label}: {error}",)
            raise


def examples() -> dict[str, Path]:
    """Return the bundled configs by name. The first line of each says what it is."""
    return {path.stem: path for path in sorted(_EXAMPLES.glob("*.toml"))}


def read_document(source: Source) -> Document:
    """Read a config. A file comes before a bundled example of the same name."""
    if isinstance(source, Mapping):
        return Document(dict(source), Path.cwd(), "")
    if not isinstance(source, str | Path):
        raise InputError(f"A config is a path, an example's name or a dict, not {source!r:.80}.")
    path, base = Path(source), Path(source).resolve().parent
    if path.is_dir() or not path.exists():
        if (name := spelling(source, examples())) is None:
            near = [*examples(), *(str(file) for file in path.parent.glob("*.toml"))]
            raise InputError(
                f'There is no config file or example "{source}".{suggestion(source, near)} '
                "See: autotelic examples"
            )
        path, base = examples()[name], Path.cwd()
    text = read_text(path, MAX_MEGABYTES)
    try:
        table = tomllib.loads(text)
        _check_nesting(table, MAX_NESTING)
    except ValueError as error:
        # In ASCII, so that a curly quote or a no-break space shows.
        line = re.search(r"at line (\d+)", str(error))
        shown = f": {text.split(chr(10))[int(line[1]) - 1]!a:.80}" if line else ""
        raise InputError(
            f"{source} is not valid TOML: {error}{shown}.\n"
            'Write key = 1_000, key = 0.5, key = true or key = "text", with straight quotes.'
        ) from None
    except RecursionError:
        raise InputError(f"{source} nests more than {MAX_NESTING} deep. Flatten it.") from None
    return Document(table, base, str(source))


def parse_setting(setting: str) -> tuple[str, str]:
    """Split KEY=VALUE."""
    key, equals, value = setting.partition("=")
    if not (equals and key.strip() and value.strip()):
        raise InputError(f'"{setting}" is not KEY=VALUE, as in budget=5000 or interest.window=10.')
    return key.strip(), value.strip()


def parse_value(text: str) -> Any:
    """Read a value typed on the command line: as TOML if it is that, else as text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        with contextlib.suppress(ValueError):
            return float(text)
        return {"true": True, "false": False}.get(text.casefold(), text)


def with_value(table: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """Return the table with a dotted key set. Naming another component drops the old options."""
    head, _, rest = key.partition(".")
    head = spelling(head, table) or head
    old = table.get(head)
    if spelling(head, KINDS) and spelling(rest, ["use"]):
        rest = ""
    if rest:
        inner = old if isinstance(old, Mapping) else {} if old is None else {"use": old}
        value = with_value(inner, rest, value)
    elif spelling(head, KINDS) and isinstance(old, Mapping) and old.get("use") == value:
        value = old
    return {**table, head: value}


def with_settings(document: Document, settings: Mapping[str, Any]) -> Document:
    """Return the document with each dotted key set."""
    table = document.table
    # A name goes in before its options, whichever was typed first.
    for key in sorted(settings, key=lambda key: key.removesuffix(".use").count(".")):
        table = with_value(table, key, settings[key])
    return document._replace(table=table)


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the table's values by dotted key."""
    flat = {}
    for key, value in table.items():
        inner = isinstance(value, Mapping)
        flat.update(flatten(value, f"{prefix}{key}.") if inner else {f"{prefix}{key}": value})
    return flat


def _check_nesting(value: Any, room: int) -> None:
    if room < 0:
        raise RecursionError
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_nesting(item, room - 1)
