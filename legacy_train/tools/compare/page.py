"""A comparison as tables, and as one page for a reviewer to sign."""

import datetime
import shlex
from collections.abc import Sequence
from html import escape
from importlib import metadata

from legacy_train.tools import html
from legacy_train.tools.compare.rounding import Row
from legacy_train.tools.compare.verdict import DIFFERENT, SAME, Comparison

HEADINGS = ("Largest difference", "old to new", "by rounding", "")
_COLOURS = {SAME: "#1a7f37", DIFFERENT: "#b42318"}


def cells(row: Row) -> list[str]:
    remark = f"differs from step {row.first_step}" if row.differs else "rounding" if row.is_rounding else ""
    return [row.name, f"{row.old_to_new:.3g}", f"{row.old_to_old:.3g}", row.mismatch or remark]


def render(comparison: Comparison, argv: Sequence[str], atol: float, rtol: float) -> str:
    facts = [
        ["Script", shlex.join(argv)],
        ["Old TensorFlow", comparison.old_version or "unknown"],
        ["legacy-train", metadata.version("legacy-train")],
        ["Tolerance", f"atol {atol:g}, rtol {rtol:g}"],
        ["Run on", f"{datetime.datetime.now(datetime.timezone.utc):%Y-%m-%d %H:%M} UTC"],
    ]
    training = [*([comparison.loss] if comparison.loss else []), *comparison.variables]
    colour = _COLOURS.get(comparison.verdict, "#9a6700")
    parts = [
        f'<h2 style="color:{colour}">Verdict: {comparison.verdict}</h2>',
        *(f"<p>{escape(reason)}</p>" for reason in comparison.reasons),
        html.table(["What was compared", ""], facts, ""),
        "<p>Reviewed by ______________________ on ____________</p>",
    ]
    for title, rows in (
        ("Training", training),
        ("Evaluations, predictions and exports", comparison.results),
        ("Input", comparison.inputs),
    ):
        parts += [f"<h2>{title}</h2>", html.table(HEADINGS, [cells(row) for row in rows], "Nothing was compared.")]
    return html.page("Comparison with the old TensorFlow", parts, "p { white-space: pre-wrap }\n")
