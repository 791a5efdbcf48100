"""Puts measured tables into the docs, between <!-- table: NAME --> and <!-- end -->."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"

_MARKED = re.compile(r"(<!-- table: (\S+) -->).*?(<!-- end -->)", re.DOTALL)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def fill(page: Path, tables: Mapping[str, str]) -> None:
    """Replace those of the page's tables that are given."""

    def replace(marked: re.Match[str]) -> str:
        name = marked[2]
        return f"{marked[1]}\n\n{tables[name]}\n\n{marked[3]}" if name in tables else marked[0]

    page.write_text(_MARKED.sub(replace, page.read_text("utf-8")), "utf-8")
