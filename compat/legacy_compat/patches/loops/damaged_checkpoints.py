"""A session manager that finds the newest checkpoint of a folder damaged falls back to the one before.

`MonitoredTrainingSession`, `Supervisor`, and the loops of slim and `contrib.training` all restore through it.
"""

import functools
import os
from typing import Any

import tensorflow.compat.v1 as tf

_RESTORE_ERRORS = (tf.errors.OpError, ValueError, IndexError)


def apply() -> None:
    restore = tf.train.SessionManager._restore_checkpoint

    @functools.wraps(restore)
    def with_fallback(
        self: Any,
        master: str,
        saver: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
        **options: Any,
    ) -> Any:
        try:
            return restore(self, master, saver, checkpoint_dir, checkpoint_filename_with_path, **options)
        except _RESTORE_ERRORS:
            older = None if checkpoint_filename_with_path or not (saver and checkpoint_dir) else _older(checkpoint_dir)
            if not older:
                raise
        session, is_restored = restore(self, master, saver, None, older[-1], **options)
        if hasattr(saver, "recover_last_checkpoints"):
            saver.recover_last_checkpoints(older)
        return session, is_restored

    tf.train.SessionManager._restore_checkpoint = with_fallback


def _older(checkpoint_dir: Any) -> list[str]:
    """The checkpoints up to the newest whole one, if a newer one is damaged.

    Nothing is set aside, since this may be an evaluator that reads another process's folder.
    """
    from legacy_train import _guards
    from legacy_train.storage import checkpoints

    folder = os.fsdecode(checkpoint_dir)
    paths = checkpoints.listed(folder) if _guards.is_on("fallback") else []
    faults = []
    while paths and (fault := checkpoints.damage(paths[-1])):
        faults.append(fault)
        paths.pop()
    for fault in faults if paths else ():
        tf.logging.warning("A checkpoint is damaged: %s. Using %s instead.", fault, paths[-1])
    return paths if faults else []
