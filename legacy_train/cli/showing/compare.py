"""A comparison, for people and for tools."""

from typing import Any

from legacy_train.cli import printing
from legacy_train.tools.compare import page
from legacy_train.tools.compare.rounding import Row
from legacy_train.tools.compare.verdict import Comparison


def _entry(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        "old_to_new": row.old_to_new,
        "old_to_old": row.old_to_old,
        "within_tolerance": not (row.differs or row.is_rounding),
        "explained_by_rounding": row.is_rounding,
        "first_step": row.first_step,
        "mismatch": row.mismatch,
    }


def as_data(comparison: Comparison) -> dict[str, Any]:
    return {
        "verdict": comparison.verdict,
        "reasons": comparison.reasons,
        "inputs_differ": comparison.inputs_differ,
        "loss": _entry(comparison.loss) if comparison.loss else None,
        **{part: [_entry(row) for row in getattr(comparison, part)] for part in ("variables", "results", "inputs")},
    }


def as_lines(comparison: Comparison) -> list[str]:
    """The verdict, and then only the rows that differ."""
    lines = [f"Verdict: {comparison.verdict}.", *"\n".join(comparison.reasons).splitlines()]
    rows = [*([comparison.loss] if comparison.loss else []), *comparison.variables, *comparison.results]
    differing = [page.cells(row) for row in rows if row.differs]
    return [*lines, "", *printing.table([page.HEADINGS, *differing])] if differing else lines
