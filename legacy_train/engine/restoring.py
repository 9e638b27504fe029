"""Which checkpoint an evaluation, a prediction or an export starts from, and its session."""

from collections.abc import Callable
from typing import Any, TypeVar

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train.engine.model import Model
from legacy_train.runtime import sessions
from legacy_train.storage import checkpoints, files

T = TypeVar("T")


class Newest(str):
    """The path of a checkpoint that the user did not choose, so that an older one may stand in if it is damaged."""


def chosen_or_newest(model: Model, chosen: Any) -> str | None:
    if chosen:
        return chosen if isinstance(chosen, str) else files.as_text(chosen)
    listed = checkpoints.listed(model.model_dir)
    return Newest(listed[-1]) if listed else None


def with_checkpoint(model: Model, checkpoint: Any, use: Callable[[str | None], T]) -> T:
    if isinstance(checkpoint, Newest):
        return checkpoints.use_newest_whole(model.model_dir, use)
    return use(files.as_text(checkpoint) if checkpoint else None)


class Restorer:
    """Opens sessions from a checkpoint or, given None, with the variables freshly initialised."""

    def __init__(self, model: Model, scaffold: tf.train.Scaffold, master: str = "") -> None:
        self._model = model
        self._opener = sessions.SessionOpener(scaffold, model.session_config, master)
        # The checkpoint that was restored last.
        self.checkpoint: str | None = None

    def open(self, checkpoint: str | None) -> tf.Session:
        def open_from(path: str | None) -> tf.Session:
            if path is None:
                log.info(
                    "There is no checkpoint in %s, so the variables keep their initial values.", self._model.model_dir
                )
            session = self._opener.open(path)
            self.checkpoint = path
            return session

        return with_checkpoint(self._model, checkpoint, open_from)

    def reload(self, session: tf.Session) -> None:
        """Restores the newest checkpoint into a session that `open` gave."""

        def restore(path: str | None) -> None:
            if path:
                self._opener.scaffold.saver.restore(session, path)
                self.checkpoint = path

        checkpoints.use_newest_whole(self._model.model_dir, restore)
