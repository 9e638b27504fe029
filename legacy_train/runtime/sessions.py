"""Opens a session whose variables are restored or initialised."""

import contextlib
import copy
import threading
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf.graphs import has_shared_resources

_KEYS = tf.GraphKeys
_LARGE_ELEMENTS = 2**24
_releasing: list[threading.Thread] = []
_READY_KEYS = (_KEYS.READY_OP, _KEYS.READY_FOR_LOCAL_INIT_OP)


def default_config() -> tf.ConfigProto:
    config = tf.ConfigProto(allow_soft_placement=True)
    rewrites = config.graph_options.rewrite_options
    rewrites.meta_optimizer_iterations = rewrites.ONE
    return config


def _fitted(config: tf.ConfigProto) -> tf.ConfigProto:
    """TensorFlow folds an initialiser's `fill` into a constant: a second copy for good, and an error from 2 GB."""
    if all((variable.shape.num_elements() or 0) < _LARGE_ELEMENTS for variable in tf.global_variables()):
        return config
    fitted = copy.deepcopy(config)
    fitted.graph_options.rewrite_options.experimental_disable_compressed_tensor_optimization = True
    return fitted


def release_aside(closed: list[tf.Session]) -> None:
    """Frees a closed session in another thread, while the caller builds its next graph. Empties the list."""
    thread = threading.Thread(target=closed.clear, name="legacy-train-release")
    with contextlib.suppress(RuntimeError):  # no thread can start while Python exits
        thread.start()
        _releasing.append(thread)


def _await_releases() -> None:
    """Two sessions' variables must not be in memory at once."""
    with contextlib.suppress(IndexError):
        while True:
            _releasing.pop().join()


def brings_saver(scaffold: tf.train.Scaffold) -> bool:
    return scaffold.saver is not None or bool(tf.get_collection(_KEYS.SAVERS))


def _does_something(op: Any) -> bool:
    """Running even an empty group compiles a graph."""
    return getattr(op, "type", None) != "NoOp" or any(map(_does_something, op.control_inputs))


class SessionOpener:
    """Finalises the default graph when first asked for a session.

    Make it before a default saver is added to the graph, or else pass `saves_everything`: that the saver is not the
    user's, so that restoring leaves no variable out. With `may_be_early`, another task initialises some variables, and
    the caller then waits for it.
    """

    def __init__(
        self,
        scaffold: tf.train.Scaffold,
        config: tf.ConfigProto,
        master: str,
        *,
        saves_everything: bool = False,
        may_be_early: bool = False,
    ) -> None:
        self.scaffold = scaffold
        self._config = _fitted(config)
        self._master = master
        self._saves_everything = saves_everything or not brings_saver(scaffold)
        self._may_be_early = may_be_early
        self._manager: tf.train.SessionManager | None = None

    def open(self, checkpoint: str | None) -> tf.Session:
        manager, scaffold = self._finalised(), self.scaffold
        _await_releases()
        return manager.prepare_session(
            self._master,
            init_op=scaffold.init_op,
            saver=scaffold.saver,
            checkpoint_filename_with_path=checkpoint,
            config=self._config,
            init_feed_dict=scaffold.init_feed_dict,
            init_fn=scaffold.init_fn,
        )

    def try_join(self) -> tf.Session:
        """Raises DeadlineExceededError unless the chief has prepared the variables."""
        return self._finalised().wait_for_session(self._master, self._config, max_wait_secs=0)

    def _finalised(self) -> tf.train.SessionManager:
        if self._manager is None:
            scaffold = self.scaffold
            is_checked = not (self._may_be_early or self._is_ready_by_construction())
            if is_checked:
                scaffold.finalize()
            else:
                self._finalise_without_checks()
            self._manager = tf.train.SessionManager(
                local_init_op=scaffold.local_init_op if is_checked or _does_something(scaffold.local_init_op) else None,
                local_init_feed_dict=scaffold.local_init_feed_dict,
                ready_op=scaffold.ready_op if is_checked else None,
                ready_for_local_init_op=scaffold.ready_for_local_init_op if is_checked else None,
            )
        return self._manager

    def _is_ready_by_construction(self) -> bool:
        """The default initialisers and saver cover every variable, and checking so costs more than a short call."""
        scaffold = self.scaffold
        own_ops = (scaffold.init_op, scaffold.local_init_op, scaffold.ready_op, scaffold.ready_for_local_init_op)
        return (
            self._saves_everything
            and not self._master
            and type(scaffold) is tf.train.Scaffold
            and all(op is None for op in own_ops)
            and not any(map(tf.get_collection, (_KEYS.INIT_OP, _KEYS.LOCAL_INIT_OP, *_READY_KEYS)))
            and not has_shared_resources()
        )

    def _finalise_without_checks(self) -> None:
        nothing_missing = tf.constant([], tf.string, name="no_uninitialized_variables")
        for key in _READY_KEYS:
            tf.add_to_collection(key, nothing_missing)
        self.scaffold.finalize()
        for key in _READY_KEYS:  # whoever imports the meta graph builds real checks
            tf.get_collection_ref(key).clear()
