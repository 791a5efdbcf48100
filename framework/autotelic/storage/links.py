"""Finds the links through which a write inside a folder would land outside it.

A link to a file, symbolic or hard, is harmless as long as files are replaced or unlinked and
never written in place. Links to folders are not.
"""

from pathlib import Path

from autotelic.errors import InputError


def refuse_link(path: Path) -> None:
    """Refuse a path whose last part is a symbolic link, or a junction on Windows."""
    if path.is_symlink() or (path.is_dir() and path.resolve() != path.parent.resolve() / path.name):
        raise InputError(
            f"{path} is a link, and writing through it could harm files elsewhere. Nothing was "
            "changed. Remove the link, or put a copy of what it leads to in its place."
        )


def refuse_linked_folders(path: Path) -> None:
    """Refuse any link at or under a path, unless it leads to a file."""
    if not path.is_file():
        refuse_link(path)
        for child in path.glob("*"):
            refuse_linked_folders(child)
