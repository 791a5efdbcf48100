"""Reads the text files that users write."""

from pathlib import Path

from autotelic.errors import InputError


def read_text(path: Path, megabytes: int) -> str:
    """Return a UTF-8 file's text, whatever its line endings, unless it is over its limit."""
    limit = megabytes * 10**6
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
    if len(text) > limit:
        raise InputError(f"{path} is over the limit of {megabytes} MB. Is it the right file?")
    return text
