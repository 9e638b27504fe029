"""The report as lines of text."""

import math
import shutil
import sys
import textwrap
from collections.abc import Iterator

from legacy_train.cli import printing
from legacy_train.tools.report import overview
from legacy_train.tools.report.folders import CHECKPOINT_HEADINGS, CURVE_HEADINGS, EXPORT_HEADINGS, Folder

_MOST_MARKS = 24
_LEAST_NAME = 8


def lines(folders: list[Folder]) -> Iterator[str]:
    """On a terminal they fit its width: long names lose their middles."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    runs = overview.runs(folders)
    if rows := overview.metric_rows(runs):
        yield from (*_fitted([overview.HEADINGS, *rows], width), "")
    if rows := overview.setting_rows(runs):
        for name, settings in rows:
            yield from textwrap.wrap(f"{name}: {settings}", width, subsequent_indent="  ", break_on_hyphens=False)
        yield ""
    marks = max(_LEAST_NAME, min(_MOST_MARKS, width - 72))
    for index, folder in enumerate(folders):
        yield from [""] * bool(index)
        yield from (_shortened(folder.path, width), f"Speed: {folder.speed()}")
        curves = [[*row, _sparkline(curve.values, marks)] for row, curve in zip(folder.curve_rows(), folder.curves)]
        for headings, rows, nothing in (
            ([*CURVE_HEADINGS, "Curve"], curves, "No summaries."),
            (CHECKPOINT_HEADINGS, folder.checkpoints, "No checkpoints."),
            (EXPORT_HEADINGS, folder.exports, "No exports."),
        ):
            yield ""
            yield from _fitted([headings, *rows], width) if rows else [nothing]


def _shortened(text: str, length: int) -> str:
    start = (length - 2) // 3
    return text if len(text) <= length else f"{text[:start]}..{text[start + 2 - length :]}"


def _fitted(rows: list[list[str]], width: int) -> list[str]:
    """Only the first two columns hold names."""
    table = printing.table(rows)
    excess = max(map(len, table)) - width
    if excess <= 0:
        return table
    lengths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    for _ in range(min(excess, sum(max(0, length - _LEAST_NAME) for length in lengths))):
        lengths[lengths.index(max(lengths))] -= 1
    return printing.table([*map(_shortened, row, lengths), *row[2:]] for row in rows)


def _sparkline(values: list[float], most_marks: int) -> str:
    """Each mark is the mean of its stretch, or "!" if that is not finite."""
    marks = "▁▂▃▄▅▆▇█" if "utf" in (sys.stdout.encoding or "utf").lower() else "_.-=+*#@"
    width = min(most_marks, len(values))
    stretches = [values[len(values) * i // width : len(values) * (i + 1) // width] for i in range(width)]
    means = [sum(stretch) / len(stretch) for stretch in stretches]
    finite = [mean for mean in means if math.isfinite(mean)] or [0.0]
    low, span = min(finite) / 2, max(finite) / 2 - min(finite) / 2 or 1  # halves cannot overflow
    return "".join(marks[round((mean / 2 - low) / span * 7)] if math.isfinite(mean) else "!" for mean in means)
