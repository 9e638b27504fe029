"""Reads event files with TensorBoard's reader, one record at a time."""

from collections.abc import Iterator

import tensorflow.compat.v1 as tf
from google.protobuf.message import DecodeError
from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader


class EventReader:
    """Remembers how far it has read each file. It stops before a record that is cut short or fails its checksum."""

    def __init__(self) -> None:
        self._loaders: dict[str, RawEventFileLoader] = {}

    def new_events(self, path: str) -> Iterator[tf.Event]:
        try:
            if path not in self._loaders:
                # Reopening shows what was added to a remote file.
                self._loaders[path] = RawEventFileLoader(path, detect_file_replacement=True)
            for record in self._loaders[path].Load():
                try:
                    yield tf.Event.FromString(record)
                except DecodeError:
                    continue
        except tf.errors.NotFoundError:
            return
