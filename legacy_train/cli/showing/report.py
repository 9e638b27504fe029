"""The report as lines of text."""

import math
import sys
from collections.abc import Iterator

from legacy_train.cli import printing
from legacy_train.tools.report.folders import CHECKPOINT_HEADINGS, CURVE_HEADINGS, EXPORT_HEADINGS, Folder

_WIDTH = 24


def lines(folders: list[Folder]) -> Iterator[str]:
    for index, folder in enumerate(folders):
        yield from [""] * bool(index)
        yield from (folder.path, f"Speed: {folder.speed()}")
        curves = [[*row, _sparkline(curve.values)] for row, curve in zip(folder.curve_rows(), folder.curves)]
        for headings, rows, nothing in (
            ([*CURVE_HEADINGS, "Curve"], curves, "No summaries."),
            (CHECKPOINT_HEADINGS, folder.checkpoints, "No checkpoints."),
            (EXPORT_HEADINGS, folder.exports, "No exports."),
        ):
            yield ""
            yield from printing.table([headings, *rows]) if rows else [nothing]


def _sparkline(values: list[float]) -> str:
    """Each mark is the mean of its stretch, or "!" if that is not finite."""
    marks = "▁▂▃▄▅▆▇█" if "utf" in (sys.stdout.encoding or "utf").lower() else "_.-=+*#@"
    width = min(_WIDTH, len(values))
    stretches = [values[len(values) * i // width : len(values) * (i + 1) // width] for i in range(width)]
    means = [sum(stretch) / len(stretch) for stretch in stretches]
    finite = [mean for mean in means if math.isfinite(mean)] or [0.0]
    low, span = min(finite) / 2, max(finite) / 2 - min(finite) / 2 or 1  # halves cannot overflow
    return "".join(marks[round((mean / 2 - low) / span * 7)] if math.isfinite(mean) else "!" for mean in means)
