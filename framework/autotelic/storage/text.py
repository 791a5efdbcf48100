"""Reads the text files that users write."""

from pathlib import Path

from autotelic.errors import InputError


def read_text(path: Path, megabytes: int) -> str:
    """Return a UTF-8 file's text, unless it is larger than its limit."""
    try:
        with path.open("rb") as file:
            contents = file.read(megabytes * 10**6 + 1)
        if len(contents) > megabytes * 10**6:
            raise InputError(f"{path} is over the limit of {megabytes} MB. Is it the right file?")
        return contents.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
