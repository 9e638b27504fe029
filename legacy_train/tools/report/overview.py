"""Sets runs side by side: their short names, their last and best metrics, and the settings in which they differ."""

import math
import os
import re
from typing import Any

from legacy_train.tools.report.folders import Curve, Folder, is_diagnostic

_LOWER_IS_BETTER = re.compile(r"loss|error|perplexity|ppl|cost|entropy|(^|[_/])(r?mse|mae)$", re.IGNORECASE)
_HIGHER_IS_BETTER = re.compile(r"acc(uracy)?($|_top|_\d)|auc|precision|recall|bleu|rouge|f1|iou|reward", re.IGNORECASE)
HEADINGS = ["Run", "Metric", "Last", "Best", "At step"]


def short_names(folders: list[Folder]) -> list[str]:
    """The fewest last parts of their paths that tell them apart."""
    paths = [(one.path if "://" in one.path else os.path.abspath(one.path)).rstrip("/").split("/") for one in folders]
    for length in range(1, max(map(len, paths)) + 1):
        names = ["/".join(parts[-length:]) for parts in paths]
        if len(set(names)) == len(names):
            return names
    return [folder.path for folder in folders]


def _metric(curve: Curve) -> dict[str, Any]:
    """`best` is None unless the tag says which way is better."""
    choose = min if _LOWER_IS_BETTER.search(curve.tag) else max if _HIGHER_IS_BETTER.search(curve.tag) else None
    finite = [point for point in zip(curve.values, curve.steps) if math.isfinite(point[0])]
    best, step = choose(finite, key=lambda point: point[0]) if choose and finite else (None, None)
    return {"last": curve.values[-1], "last_step": curve.steps[-1], "best": best, "best_step": step}


def runs(folders: list[Folder]) -> list[dict[str, Any]]:
    found = []
    for name, folder in zip(short_names(folders), folders):
        curves = [curve for curve in folder.curves if not is_diagnostic(curve.tag)]
        curves = [curve for curve in curves if not curve.is_training] or curves
        metrics = {(one.tag if one.run == "." else f"{one.run}/{one.tag}"): _metric(one) for one in curves}
        found.append({"name": name, "path": folder.path, "metrics": metrics, "settings": folder.settings})
    return found


def metric_rows(found: list[dict[str, Any]]) -> list[list[str]]:
    """By metric, so that the runs' values stand under each other. It leaves out what has no best, if any has."""
    tags = list(dict.fromkeys(tag for run in found for tag in run["metrics"]))
    rows = []
    for tag, run in ((tag, run) for tag in tags for run in found if tag in run["metrics"]):
        metric = run["metrics"][tag]
        best = ["", ""] if metric["best"] is None else [f"{metric['best']:.5g}", str(metric["best_step"])]
        rows.append([run["name"], tag, f"{metric['last']:.5g}", *best])
    return [row for row in rows if row[-1]] or rows


def setting_rows(found: list[dict[str, Any]]) -> list[list[str]]:
    known = [run for run in found if run["settings"]]
    names = list(dict.fromkeys(name for run in known for name in run["settings"]))
    shown = [name for name in names if len({repr(run["settings"].get(name)) for run in known}) > 1] or names
    return [
        [run["name"], ", ".join(f"{name}={run['settings'][name]}" for name in shown if name in run["settings"])]
        for run in known
    ]
