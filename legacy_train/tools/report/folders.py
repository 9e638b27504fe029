"""Reads a model folder: its scalar summaries, checkpoints and exports."""

import collections
import dataclasses
import datetime
import math
import os
import re
import statistics
from collections.abc import Iterator
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.storage import files, layout
from legacy_train.storage.event_reader import EventReader
from legacy_train.storage.files import gfile
from legacy_train.tools.errors import UsageError
from legacy_train.tools.train import settings_record

_DEPTH = 4
_SPEED_TAG = "global_step/sec"
_DIAGNOSTIC = re.compile(r"(?i)grad|norm\b|/sec|_per_sec|fraction|queue|learning_rate|loss_scale|sparsity")
_NUMBER_TYPES = {kind.as_datatype_enum for kind in (tf.half, tf.float32, tf.float64, tf.int32, tf.int64)}


@dataclasses.dataclass
class Curve:
    """`run` is the subfolder that holds it, or "." for the folder itself."""

    run: str
    tag: str
    steps: list[int]
    values: list[float]
    times: list[float]

    @property
    def is_training(self) -> bool:
        return self.run in (".", "train")


@dataclasses.dataclass
class Folder:
    """`checkpoints` and `exports` are rows of text."""

    path: str
    curves: list[Curve] = dataclasses.field(default_factory=list)
    checkpoints: list[list[str]] = dataclasses.field(default_factory=list)
    exports: list[list[str]] = dataclasses.field(default_factory=list)
    settings: dict[str, Any] | None = None

    def speed(self) -> str:
        """As training logged it, or else from the times of its summaries. The median leaves out the pauses."""
        training = [curve for curve in self.curves if curve.is_training]
        rates = [value for curve in training if curve.tag == _SPEED_TAG for value in curve.values]
        if not rates and training:
            longest = max(training, key=lambda curve: len(curve.steps))
            points = list(zip(longest.steps, longest.times))
            rates = [(b[0] - a[0]) / (b[1] - a[1]) for a, b in zip(points, points[1:]) if b[1] > a[1]]
        return f"{statistics.median(rates):,.5g} steps a second (median)" if rates else "not recorded"

    def curve_rows(self) -> list[list[str]]:
        rows = []
        for curve in self.curves:
            finite = [value for value in curve.values if math.isfinite(value)] or [math.nan]
            numbers = [f"{value:.5g}" for value in (curve.values[-1], min(finite), max(finite))]
            rows.append([curve.tag, curve.run, f"{curve.steps[0]}-{curve.steps[-1]}", *numbers])
        return rows


CURVE_HEADINGS = ["Tag", "Folder", "Steps", "Last", "Lowest", "Highest"]
CHECKPOINT_HEADINGS = ["Checkpoint", "Size", "Written (UTC)"]
EXPORT_HEADINGS = ["Export", "Size", "Written (UTC)"]


def is_diagnostic(tag: str) -> bool:
    """Whether a tag tells how training went on the inside, and not how good the model is."""
    return bool(_DIAGNOSTIC.search(tag))


def tag_order(tag: str) -> tuple[bool, bool, bool, str]:
    return is_diagnostic(tag), tag != "loss", "loss" not in tag, tag


def read(path: str) -> Folder:
    folder = Folder(path)
    for run, names in _walk(path, ".", _DEPTH):
        place = path if run == "." else os.path.join(path, run)
        if layout.is_saved_model(names):
            parts = [os.path.join(inner, name) for inner, _, leaves in gfile.walk(place) for name in leaves]
            folder.exports.append([run, *_size_and_time(parts)])
            continue
        folder.curves += _curves(run, [os.path.join(place, name) for name in names if ".tfevents." in name])
        for prefix in _checkpoint_prefixes(names):
            parts = [os.path.join(place, name) for name in names if name == prefix or name.startswith(prefix + ".")]
            folder.checkpoints.append([os.path.normpath(os.path.join(run, prefix)), *_size_and_time(parts)])
    if not (folder.curves or folder.checkpoints or folder.exports):
        raise UsageError(f"{path} holds no summaries, checkpoints or exports.")
    folder.curves.sort(key=lambda curve: (tag_order(curve.tag), curve.run))
    try:
        folder.settings = settings_record.read(path)
    except ValueError as error:
        raise UsageError(str(error)) from None
    return folder


def _walk(root: str, run: str, depth: int) -> Iterator[tuple[str, list[str]]]:
    place = root if run == "." else os.path.join(root, run)
    names = files.names_in(place)
    yield run, names
    for name in names if depth and not layout.is_saved_model(names) else ():
        if not layout.is_work_in_progress(name) and files.is_folder(os.path.join(place, name)):
            yield from _walk(root, os.path.normpath(os.path.join(run, name)), depth - 1)


def _checkpoint_prefixes(names: list[str]) -> list[str]:
    """By their files, since an old folder's state file may name another machine's paths. 0.x wrote single files."""
    found = {name.removesuffix(".index") for name in names if re.fullmatch(r".+\.index|.+\.ckpt(-\d+)?", name)}
    return sorted(found, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))


def _size_and_time(paths: list[str]) -> list[str]:
    stats = []
    for path in paths:
        try:
            stats.append(gfile.stat(path))
        except tf.errors.NotFoundError:  # a running trainer removes old checkpoints
            continue
    if not stats:
        return ["removed", ""]
    size = sum(stat.length for stat in stats)
    written = datetime.datetime.fromtimestamp(max(stat.mtime_nsec for stat in stats) / 1e9, datetime.timezone.utc)
    return [f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{size / 1024:.1f} KiB", f"{written:%Y-%m-%d %H:%M:%S}"]


def _curves(run: str, paths: list[str]) -> list[Curve]:
    """Where a resumed run repeated a step, the later value counts."""
    points: dict[str, dict[int, tuple[float, float]]] = collections.defaultdict(dict)
    for path in paths:
        for event in EventReader().new_events(path):
            for entry in event.summary.value:
                value, known = _scalar(entry), points[entry.tag]
                if value is not None and event.wall_time >= known.get(event.step, (0, -math.inf))[1]:
                    known[event.step] = value, event.wall_time
    curves = []
    for tag, known in points.items():
        if steps := sorted(known):
            curves.append(Curve(run, tag, steps, [known[s][0] for s in steps], [known[s][1] for s in steps]))
    return curves


def _scalar(entry: tf.Summary.Value) -> float | None:
    if entry.HasField("simple_value"):
        return entry.simple_value
    if entry.HasField("tensor") and entry.tensor.dtype in _NUMBER_TYPES and not entry.tensor.tensor_shape.dim:
        try:
            return float(tf.make_ndarray(entry.tensor))
        except ValueError:  # damaged
            return None
    return None
