"""Follows the evaluations in event files, reading each record once."""

import struct
from collections.abc import Iterator

import tensorflow.compat.v1 as tf
from google.protobuf.message import DecodeError

from legacy_train.runtime.files import gfile

# A record is its length and a checksum, the data, and another checksum.
_HEADER = struct.Struct("<QI")
_FOOTER_SIZE = 4

Evaluation = tuple[int, dict[str, float]]


class EvalHistory:
    """The scalar metrics in the event files that match `pattern`."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._reader = EventReader()

    def read_new(self) -> Iterator[Evaluation]:
        """The step and the metrics of each evaluation written since the last call."""
        try:
            paths = sorted(gfile.glob(self._pattern))
        except tf.errors.NotFoundError:
            return
        for path in paths:
            for event in self._reader.new_events(path):
                scalars = {v.tag: v.simple_value for v in event.summary.value if v.HasField("simple_value")}
                if scalars:
                    yield event.step, scalars


class EventReader:
    """Remembers how far it has read each event file."""

    def __init__(self) -> None:
        self._offsets: dict[str, int] = {}

    def new_events(self, path: str) -> Iterator[tf.Event]:
        for record in self._new_records(path):
            try:
                yield tf.Event.FromString(record)
            except DecodeError:
                continue

    def _new_records(self, path: str) -> Iterator[bytes]:
        """Stops before a record that is not whole: a writer may be at it, or may have been killed."""
        start = self._offsets.get(path, 0)
        try:
            if gfile.stat(path).length <= start:
                return
            with gfile.GFile(path, "rb") as file:
                file.seek(start)
                data = file.read()
        except tf.errors.NotFoundError:
            return
        position = 0
        while position + _HEADER.size <= len(data):
            body = position + _HEADER.size
            end = body + _HEADER.unpack_from(data, position)[0]
            if end + _FOOTER_SIZE > len(data):
                return
            position = end + _FOOTER_SIZE
            self._offsets[path] = start + position
            yield data[body:end]


def read_eval_metrics(eval_dir: str) -> dict[int, dict[str, float]]:
    """The metrics of each evaluated step, in the order of the steps."""
    steps: dict[int, dict[str, float]] = {}
    for step, metrics in in_folder(eval_dir).read_new():
        steps.setdefault(step, {}).update(metrics)
    return dict(sorted(steps.items()))


def in_folder(eval_dir: str) -> EvalHistory:
    return EvalHistory(f"{eval_dir}/events.out.tfevents.*")
