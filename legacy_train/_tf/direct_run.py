"""The session's C entry point, which runs a step without the per-call work of `Session.run`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._tf import denormals


class Plan:
    """What TensorFlow works out from the fetches on each `Session.run`, worked out once."""

    def __init__(self, graph: tf.Graph, fetches: Any) -> None:
        from tensorflow.python.client.session import _FetchHandler

        self.handler = _FetchHandler(graph, fetches, {})
        self.fetched_names = {tensor.name for tensor in self.handler.fetches()}
        self.outputs = [tensor._as_tf_output() for tensor in self.handler.fetches()]
        self.targets = [op._c_op for op in self.handler.targets()]


@functools.cache
def calling_thread_options() -> Any:
    from tensorflow.python.client import pywrap_tf_session

    return pywrap_tf_session.TF_NewBufferFromString(tf.RunOptions(inter_op_thread_pool=-1).SerializeToString())


class DirectRunner:
    """Runs steps of one session, and shares its compiled executors with `Session.run`."""

    def __init__(self, session: tf.Session) -> None:
        from tensorflow.python.client import pywrap_tf_session

        self._session = session
        entry = pywrap_tf_session.TF_SessionRun_wrapper
        # The entry point and its options, in the pool and in the calling thread.
        self._ways = [
            (entry, None),
            (denormals.flushing(entry), calling_thread_options()) if denormals.can_flush() else (entry, None),
        ]
        self._do_call = session._do_call
        session._extend_graph()

    def bind(
        self, tensors: Sequence[tf.Tensor], targets: Sequence[tf.Operation], in_calling_thread: bool
    ) -> Callable[[], list[Any]]:
        """The cheapest call that gives the tensors' values. Pass its errors to `explained`."""
        outputs = [tensor._as_tf_output() for tensor in tensors]
        operations = [op._c_op for op in targets]
        entry, options = self._ways[in_calling_thread]
        return functools.partial(entry, self._session._session, options, {}, outputs, operations, None)

    def run(self, plan: Plan, feeds: Sequence[tuple[tf.Tensor, np.ndarray]], in_calling_thread: bool) -> Any:
        fed = {tensor._as_tf_output(): array for tensor, array in feeds}
        entry, options = self._ways[in_calling_thread]
        try:
            values = entry(self._session._session, options, fed, plan.outputs, plan.targets, None)
        except tf.errors.OpError as error:
            raise self.explained(error) from None
        return plan.handler.build_results(self._session, values)

    def explained(self, error: tf.errors.OpError) -> tf.errors.OpError:
        """The error as `Session.run` raises it: with its op, and where the op was made."""

        def fail() -> None:
            raise error

        try:
            self._do_call(fail)
        except tf.errors.OpError as explained:
            return explained
        return error


@functools.cache
def is_available() -> bool:
    # A debugger or a recorder that wraps `run` wants to see every run.
    return not hasattr(tf.Session.run, "__wrapped__") and has_entry_point()


@functools.cache
def has_entry_point() -> bool:
    """Whether this TensorFlow still has all that `DirectRunner` uses, tried on a graph of one op."""
    try:
        with tf.Graph().as_default() as graph, tf.Session(config=tf.ConfigProto(device_count={"GPU": 0})) as session:
            one = tf.constant(1)
            runner = DirectRunner(session)
            return runner.bind([one], [one.op], False)() == [1] and runner.run(Plan(graph, one), [], False) == 1
    except (ImportError, AttributeError, TypeError):
        return False
