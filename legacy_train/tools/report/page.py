"""The report as one HTML page, with no script and nothing to fetch."""

import base64
import collections
import io
from html import escape

import numpy as np
from matplotlib import colormaps, colors, ticker
from matplotlib.figure import Figure

from legacy_train.tools import html
from legacy_train.tools.report.folders import CHECKPOINT_HEADINGS, CURVE_HEADINGS, EXPORT_HEADINGS, Curve, Folder

_COLOURS = [colors.to_hex(colormaps["tab20"](index)) for index in (*range(0, 20, 2), *range(1, 20, 2))]
_MOST_DOTS = 40
_STYLE = """\
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(21rem, 100%), 1fr)); gap: 1rem }
figure { margin: 0; padding: .75rem; border: 1px solid #d8dde4; border-radius: 6px }
figcaption { font-weight: 600 } img { width: 100% } ul { list-style: none; margin: 0; padding: 0; font-size: 13px }
"""


def render(folders: list[Folder]) -> str:
    """One chart for each tag, in which a folder's run has the same colour as in every other."""
    charts: dict[str, list[tuple[str, str, Curve]]] = collections.defaultdict(list)
    colours: dict[str, str] = {}
    for folder in folders:
        for curve in folder.curves:
            label = folder.path if curve.run == "." else f"{folder.path.rstrip('/')}/{curve.run}"
            charts[curve.tag].append((label, colours.setdefault(label, _COLOURS[len(colours) % len(_COLOURS)]), curve))
    parts = ['<div class="charts">', *(_chart(tag, lines) for tag, lines in charts.items()), "</div>"]
    for folder in folders:
        parts += [
            f"<h2>{escape(folder.path)}</h2><p>Speed: {folder.speed()}</p>",
            html.table(CURVE_HEADINGS, folder.curve_rows(), "No summaries."),
            html.table(CHECKPOINT_HEADINGS, folder.checkpoints, "No checkpoints."),
            html.table(EXPORT_HEADINGS, folder.exports, "No exports."),
        ]
    return html.page("Training report", parts, _STYLE)


def _chart(tag: str, lines: list[tuple[str, str, Curve]]) -> str:
    """Users' text stays out of the picture, where matplotlib would read `$` as mathematics."""
    figure = Figure(figsize=(4.4, 2.7), layout="constrained")
    axes = figure.add_subplot(xlabel="step")
    for _, colour, curve in lines:
        values = np.where(np.isfinite(curve.values), curve.values, np.nan)
        axes.plot(curve.steps, values, color=colour, linewidth=1.3, marker="." if len(values) <= _MOST_DOTS else "")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
    legend = "".join(f'<li><span style="color:{colour}">■</span> {escape(label)}</li>' for label, colour, _ in lines)
    return (
        f'<figure><figcaption>{escape(tag)}</figcaption><img alt="{escape(tag)} by step" src="{source}">'
        f"<ul>{legend}</ul></figure>"
    )
