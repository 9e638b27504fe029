"""How a parameter server that is told to stop has the chief save its variables first, through the model folder."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator

import tensorflow.compat.v1 as tf

from legacy_train._guards import grace_secs
from legacy_train.runtime.signals import Guard
from legacy_train.storage import files, layout, removal

_FORMAT_VERSION = 1
_POLL_SECS = 0.5
_REMOTE_POLL_SECS = 5
# A scheduler signals all tasks at about the same time, and a chief that was signalled too needs no request.
_HEAD_START_SECS = 2


class SaveRequest:
    """The server writes the record. The chief marks it as accepted, and removes it once it has saved."""

    def __init__(self, model_dir: str) -> None:
        self._path = os.path.join(model_dir, layout.SAVE_REQUEST_RECORD)
        self._poll_secs = _POLL_SECS if files.is_local(model_dir) else _REMOTE_POLL_SECS

    def ask_and_wait(self, is_chief_up: Callable[[], bool]) -> None:
        """Returns when the chief has saved or has gone, or if it does not answer in time."""
        start = time.monotonic()
        while is_chief_up() and time.monotonic() < start + _HEAD_START_SECS:
            time.sleep(_POLL_SECS)
        with contextlib.suppress(tf.errors.OpError):
            if is_chief_up():
                files.write_record(self._path, _FORMAT_VERSION, accepted=False)
                while is_chief_up() and (record := self._read()):
                    if not record["accepted"] and time.monotonic() > start + grace_secs() - _HEAD_START_SECS:
                        break
                    time.sleep(_POLL_SECS)
                removal.remove_record(self._path)

    @contextlib.contextmanager
    def answered_by(self, guard: Guard) -> Iterator[None]:
        """Around the chief's steps."""
        has_left = threading.Event()

        def watch() -> None:
            while not has_left.wait(self._poll_secs):
                with contextlib.suppress(tf.errors.OpError):  # a remote folder may answer at the next poll
                    if (record := self._read()) and not record["accepted"]:
                        files.write_record(self._path, _FORMAT_VERSION, accepted=True)
                        guard.request_save(then=self._release_server)

        threading.Thread(target=watch, name="legacy-train-save-request", daemon=True).start()
        try:
            yield
        finally:
            has_left.set()

    def _release_server(self) -> None:
        removal.remove_record(self._path)

    def _read(self) -> dict[str, bool] | None:
        return files.read_record(self._path, _FORMAT_VERSION)
