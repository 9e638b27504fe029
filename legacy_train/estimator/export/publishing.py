"""Makes an export appear whole or not at all."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator

import tensorflow.compat.v1 as tf

from legacy_train.runtime import files
from legacy_train.runtime.files import gfile

_MARKERS = ("saved_model.pb", "saved_model.pbtxt")


def next_export_dir(base: str) -> str:
    """A folder named by the time in seconds, or by a later second if that one is taken."""
    taken = {name.removeprefix("temp-") for name in files.names_in(base)}
    now = int(time.time())
    # Quick exports run ahead of the clock, and a newer one must still sort last.
    ahead = [int(name) for name in taken if name.isdecimal() and now <= int(name) < now + 86400]
    return os.path.join(base, str(max(ahead, default=now - 1) + 1))


@contextlib.contextmanager
def staged(export_dir: str) -> Iterator[str]:
    """Yields a folder to build in, and publishes it as `export_dir` if the body succeeds."""
    base, name = os.path.split(export_dir)
    if files.is_local(export_dir):
        stage = os.path.join(base, f"temp-{name}")
        try:
            yield stage
            gfile.rename(stage, export_dir)
        finally:
            files.remove(stage)
        return
    with tempfile.TemporaryDirectory() as scratch:
        stage = os.path.join(scratch, name)
        yield stage
        try:
            _copy_marker_last(stage, export_dir)
        except BaseException:
            with contextlib.suppress(tf.errors.OpError):
                files.remove(export_dir)
            raise


def _copy_marker_last(source: str, target: str) -> None:
    """Object stores cannot rename a folder in one step. Servers load an export once its marker file is there."""
    paths = [
        os.path.relpath(os.path.join(folder, name), source) for folder, _, names in os.walk(source) for name in names
    ]
    for path in sorted(paths, key=lambda path: path in _MARKERS):
        destination = os.path.join(target, path)
        gfile.makedirs(os.path.dirname(destination))
        gfile.copy(os.path.join(source, path), destination, overwrite=True)
