"""A comparison, for people and for tools."""

from typing import Any

from legacy_train.cli import printing
from legacy_train.tools.compare.verdict import Comparison, Row


def as_data(comparison: Comparison) -> dict[str, Any]:
    def entry(row: Row) -> dict[str, Any]:
        return {
            "name": row.name,
            "old_to_new": row.new.largest,
            "old_to_old": row.old.largest,
            "within_tolerance": row.new.tolerated,
            "mismatch": row.mismatch,
        }

    return {
        "verdict": comparison.verdict,
        "reasons": comparison.reasons,
        "inputs_differ": comparison.inputs_differ,
        "loss": entry(comparison.loss) if comparison.loss else None,
        "variables": [entry(row) for row in comparison.variables],
    }


def as_lines(comparison: Comparison) -> list[str]:
    lines = []
    if comparison.loss:
        rows = [("Largest difference", "old to new", "old to old", "")]
        for row in comparison.loss, *comparison.variables:
            remark = row.mismatch or ("" if row.new.tolerated else "beyond the tolerance")
            rows.append((row.name, f"{row.new.largest:.3g}", f"{row.old.largest:.3g}", remark))
        lines = [*printing.table(rows), ""]
    return [*lines, f"Verdict: {comparison.verdict}.", *"\n".join(comparison.reasons).splitlines()]
