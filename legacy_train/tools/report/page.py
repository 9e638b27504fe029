"""The report as one HTML page, with no script and nothing to fetch."""

import base64
import collections
import io
import itertools
from html import escape
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps, colors, ticker
from matplotlib.figure import Figure

from legacy_train.tools import html
from legacy_train.tools.report import overview
from legacy_train.tools.report.folders import (
    CHECKPOINT_HEADINGS,
    CURVE_HEADINGS,
    EXPORT_HEADINGS,
    Curve,
    Folder,
    tag_order,
)

_COLOURS = [colors.to_hex(colormaps["tab20"](index)) for index in (*range(0, 20, 2), *range(1, 20, 2))]
_MOST_DOTS = 40
_STYLE = """\
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(21rem, 100%), 1fr)); gap: 1rem }
.runs { display: flex; flex-wrap: wrap; gap: 0 3rem } li span { display: inline-block; width: 1.5rem; margin: 3px 0 }
figure { margin: 0; padding: .75rem; border: 1px solid #d8dde4; border-radius: 6px }
figcaption { font-weight: 600 } img { width: 100% } ul { list-style: none; margin: 0; padding: 0; font-size: 13px }
"""


class _Line(NamedTuple):
    label: str
    colour: str
    dashes: str
    curve: Curve


def _smoothed(values: np.ndarray) -> np.ndarray:
    """The mean of a window of about a twentieth of the curve. A gap stays a gap."""
    places = np.arange(len(values))
    reach = np.minimum(len(values) // _MOST_DOTS, np.minimum(places, places[::-1]))
    is_known = np.isfinite(values)
    sums, counts = (np.concatenate([[0], np.cumsum(one)]) for one in (np.where(is_known, values, 0), is_known))
    start, end = places - reach, places + reach + 1
    return np.where(is_known, (sums[end] - sums[start]) / np.maximum(counts[end] - counts[start], 1), np.nan)


def render(folders: list[Folder]) -> str:
    """The runs side by side, and then one chart for each tag. A run has one colour throughout."""
    runs = overview.runs(folders)
    charts: dict[str, list[_Line]] = collections.defaultdict(list)
    for folder, run, colour in zip(folders, runs, itertools.cycle(_COLOURS)):
        others = sorted({curve.run for curve in folder.curves if not curve.is_training})
        for curve in folder.curves:
            label = run["name"] if curve.run == "." else f"{run['name']}/{curve.run}"
            dashes = "solid" if curve.is_training else ("dashed", "dotted")[others.index(curve.run) % 2]
            charts[curve.tag].append(_Line(label, colour, dashes, curve))
    settings = overview.setting_rows(runs)
    parts = [
        '<div class="runs">',
        html.table(overview.HEADINGS, overview.metric_rows(runs), "No metrics."),
        html.table(["Run", "Settings"], settings, "") if settings else "",
        '</div><div class="charts">',
        *(_chart(tag, charts[tag]) for tag in sorted(charts, key=tag_order)),
        "</div>",
    ]
    for folder in folders:
        parts += [
            f"<h2>{escape(folder.path)}</h2><p>Speed: {folder.speed()}</p>",
            html.table(CURVE_HEADINGS, folder.curve_rows(), "No summaries."),
            html.table(CHECKPOINT_HEADINGS, folder.checkpoints, "No checkpoints."),
            html.table(EXPORT_HEADINGS, folder.exports, "No exports."),
        ]
    return html.page("Training report", parts, _STYLE)


def _chart(tag: str, lines: list[_Line]) -> str:
    """Users' text stays out of the picture, where matplotlib would read `$` as mathematics."""
    figure = Figure(figsize=(4.4, 2.7), layout="constrained")
    axes = figure.add_subplot(xlabel="step")
    for _, colour, dashes, curve in lines:
        values = np.where(np.isfinite(curve.values), curve.values, np.nan)
        is_long = len(values) > _MOST_DOTS
        if is_long:
            axes.plot(curve.steps, values, color=colour, linewidth=0.8, alpha=0.2)
            values = _smoothed(values)
        axes.plot(curve.steps, values, color=colour, linewidth=1.4, linestyle=dashes, marker="" if is_long else ".")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
    legend = "".join(
        f'<li><span style="border-top:3px {dashes} {colour}"></span> {escape(label)}</li>'
        for label, colour, dashes, _ in lines
    )
    return (
        f'<figure><figcaption>{escape(tag)}</figcaption><img alt="{escape(tag)} by step" src="{source}">'
        f"<ul>{legend}</ul></figure>"
    )
