"""A `MonitoredSession` or a `Supervisor` that saves checkpoints by itself also saves one on a signal.

Both save at moments of their own choosing anyway, so the script cannot count on a moment at which they do not.
"""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.training import monitored_session


def apply() -> None:
    _after(monitored_session._MonitoredSession, "__init__", _guard_session)
    _finally(monitored_session._MonitoredSession, "_close_internal")
    _after(tf.train.Supervisor, "start_standard_services", _guard_supervisor)
    _finally(tf.train.Supervisor, "stop")
    save = tf.train.Saver.save

    @functools.wraps(save)
    def uncut_save(self: Any, *args: Any, **kwargs: Any) -> Any:
        from legacy_train.runtime import saves_under_way, signals

        with saves_under_way.marked():
            path = save(self, *args, **kwargs)
        signals.attend_after_save()
        return path

    tf.train.Saver.save = uncut_save


def _after(kind: type, name: str, guard: Callable[..., None]) -> None:
    method = getattr(kind, name)

    @functools.wraps(method)
    def guarding(self: Any, *args: Any, **kwargs: Any) -> Any:
        result = method(self, *args, **kwargs)
        guard(self, *args, **kwargs)
        return result

    setattr(kind, name, guarding)


def _finally(kind: type, name: str) -> None:
    method = getattr(kind, name)

    @functools.wraps(method)
    def releasing(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        finally:
            vars(self).get("_end_guard", lambda: None)()

    setattr(kind, name, releasing)


def _guard(owner: Any, save: Callable[[Any], None]) -> None:
    """The guard lasts until `owner` is closed or dropped, and does not keep it alive."""
    from legacy_train.runtime import signals

    reference = weakref.ref(owner)
    guard = signals.Guard()
    guard.install_for_own_loop(lambda: save(reference()))
    owner._end_guard = weakref.finalize(owner, guard.uninstall)


def _guard_session(session: Any, *args: Any, **kwargs: Any) -> None:
    if any(isinstance(hook, tf.train.CheckpointSaverHook) for hook in session._hooks):
        _guard(session, _save_session)


def _save_session(monitored: Any) -> None:
    from legacy_train._tf import hooks

    session = monitored and monitored._coordinated_creator.tf_sess
    if not session or session._closed:
        return
    for hook in monitored._hooks:
        if isinstance(hook, tf.train.CheckpointSaverHook):
            with session.graph.as_default():
                # Without the listeners, which may take longer than a job that is being stopped has left.
                hooks.save_with(hook, [], session, int(session.run(hook._global_step_tensor)))


def _guard_supervisor(supervisor: Any, sess: tf.Session) -> None:
    def save(current: Any) -> None:
        if current and not sess._closed:
            with sess.graph.as_default():
                current.saver.save(sess, current.save_path, global_step=current.global_step)

    if supervisor.save_path and supervisor.saver and supervisor.save_model_secs:
        _guard(supervisor, save)
