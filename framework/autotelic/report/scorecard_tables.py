"""The scorecard as text, for its page and for the terminal."""

from typing import NamedTuple

from autotelic.report.tables import brief, failures, interval_text
from autotelic.studies import ranking
from autotelic.studies.scorecard import Scorecard


class Entry(NamedTuple):
    """What the card shows of one variant, overall or in one environment."""

    error: str
    interval: str
    rank: str
    relative_error: float
    against_first: str
    failed: str


class Column(NamedTuple):
    """The overall ranking, or one environment's, with the variants in their overall order."""

    title: str
    entries: list[Entry]


def variant_names(card: Scorecard) -> tuple[str, list[str]]:
    """Return a title and the variants' names, best first. A lone varied key goes in the title."""
    names = [standing.variant for standing in card.ranking]
    key, equals, _ = names[0].partition("=")
    if not equals or any(", " in name or not name.startswith(key + equals) for name in names):
        return "Variant", names
    return key, [name.removeprefix(key + equals) for name in names]


def columns(card: Scorecard) -> list[Column]:
    """Return the overall column, and then one for each environment."""
    verdicts = ranking.against_first(card.ranking, card.comparisons)
    overall = [
        Entry(
            *interval_text(each.estimates["error"]),
            f"{card.mean_ranks[each.variant]:.1f}",
            each.estimates["error"].mean,
            brief(verdicts.get(each.variant, "")),
            failures(each),
        )
        for each in card.ranking
    ]
    found = [Column("Overall", overall)]
    for name, cells in card.cells.items():
        entries = [
            Entry(
                *interval_text(cell.error),
                f"{cell.rank:g}",
                cell.relative_error,
                brief(cell.against_first),
                failures(cell),
            )
            for cell in (cells[each.variant] for each in card.ranking)
        ]
        found.append(Column(name, entries))
    return found
