"""What every call shares: a graph of its own, and the checkpoint that it starts from."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import tensorflow.compat.v1 as tf

from legacy_train.runtime import checkpoints, files, sessions
from legacy_train.runtime.log import log
from legacy_train.runtime.threads import ThreadChoice

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator

T = TypeVar("T")


@contextlib.contextmanager
def new_graph(estimator: "Estimator") -> Iterator[tf.Graph]:
    with tf.Graph().as_default() as graph:
        graph.seed = estimator._config.tf_random_seed
        yield graph


def thread_choice(estimator: "Estimator", mode: str, master: str) -> ThreadChoice:
    return ThreadChoice(estimator._memory.threads[mode], estimator._session_config, master)


def with_checkpoint(estimator: "Estimator", chosen: Any, use: Callable[[str | None], T]) -> T:
    """Calls `use` with the chosen checkpoint, or else the newest whole one, or else None."""
    if chosen:
        return use(files.as_text(chosen))
    return checkpoints.use_newest_whole(estimator.model_dir, use)


class Restorer:
    """Opens sessions for evaluation or prediction: from a checkpoint if there is one, or else freshly initialised."""

    def __init__(self, estimator: "Estimator", scaffold: tf.train.Scaffold, chosen: Any, master: str) -> None:
        self._estimator, self._chosen = estimator, chosen
        self.opener = sessions.SessionOpener(
            scaffold, estimator._session_config, master, saves_everything=not sessions.brings_saver(scaffold)
        )
        self.checkpoint: str | None = None
        if not chosen and not checkpoints.listed(estimator.model_dir):
            log.info("There is no checkpoint in %s, so the variables keep their initial values.", estimator.model_dir)
            estimator._maybe_warm_start(None)

    def open(self) -> tf.Session:
        return self.open_at(self._chosen)

    def open_at(self, chosen: Any) -> tf.Session:
        def open_from(checkpoint: str | None) -> tf.Session:
            session = self.opener.open(checkpoint)
            self.checkpoint = checkpoint
            return session

        return with_checkpoint(self._estimator, chosen, open_from)

    def reload(self, session: tf.Session) -> None:
        """Restores the newest checkpoint into a session that `open` gave."""

        def restore(checkpoint: str | None) -> None:
            if checkpoint:
                self.opener.scaffold.saver.restore(session, checkpoint)
                self.checkpoint = checkpoint

        with_checkpoint(self._estimator, None, restore)
