"""Runs steps without the per-call cost of `Session.run`, with the same results and errors."""

import functools
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train.runtime.tf_private import FetchHandler, c_session

_MOST_PLANS = 256
_IN_CALLING_THREAD = c_session.TF_NewBufferFromString(tf.RunOptions(inter_op_thread_pool=-1).SerializeToString())
_PLAIN_FEEDS = (np.ndarray, np.generic, float, bool)


def _signature(fetches: Any) -> Hashable:
    """Equal for two requests only if they fetch the same things in the same structure."""
    if isinstance(fetches, str):
        return fetches
    if isinstance(fetches, (list, tuple)):
        return (type(fetches), *map(_signature, fetches))
    if isinstance(fetches, dict):
        return (type(fetches), tuple(fetches), *map(_signature, fetches.values()))
    return id(fetches)


class _Plan:
    """What TensorFlow works out from the fetches on each `Session.run`, worked out once."""

    def __init__(self, graph: tf.Graph, fetches: Any) -> None:
        self.handler = FetchHandler(graph, fetches, {})
        # Signatures hold ids, which stay unique only while their objects live.
        self._leaves = tf.nest.flatten(fetches)
        self.names = {tensor.name for tensor in self.handler.fetches()}
        self.outputs = [tensor._as_tf_output() for tensor in self.handler.fetches()]
        self.targets = [op._c_op for op in self.handler.targets()]


class Stepper:
    """Runs fetches in one session. All ways in share TensorFlow's compiled executors, so none compiles twice."""

    def __init__(self, session: tf.Session) -> None:
        self.session = session
        self.in_calling_thread = False
        self._plans: dict[Hashable, _Plan] = {}
        session._extend_graph()

    def bind(self, tensors: list[tf.Tensor], targets: list[tf.Operation]) -> Callable[[], list[Any]]:
        """The cheapest call that gives the tensors' values. Pass its errors to `explained`."""
        return functools.partial(
            c_session.TF_SessionRun_wrapper,
            self.session._session,
            _IN_CALLING_THREAD if self.in_calling_thread else None,
            {},
            [tensor._as_tf_output() for tensor in tensors],
            [op._c_op for op in targets],
            None,
        )

    def explained(self, error: tf.errors.OpError) -> tf.errors.OpError:
        """The error as `Session.run` raises it: with its op, and where the op was made."""

        def fail() -> None:
            raise error

        try:
            self.session._do_call(fail)
        except tf.errors.OpError as explained:
            return explained
        return error

    def run(self, fetches: Any, feeds: Mapping[Any, Any] | None = None) -> Any:
        """Like `Session.run`."""
        key = _signature(fetches)
        plan = self._plans.get(key)
        if plan is None:
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            plan = self._plans[key] = _Plan(self.session.graph, fetches)
        arrays = self._plain_feeds(feeds, plan) if feeds else {}
        if arrays is None:
            return self.session.run(fetches, feeds)
        options = _IN_CALLING_THREAD if self.in_calling_thread else None
        try:
            values = c_session.TF_SessionRun_wrapper(
                self.session._session, options, arrays, plan.outputs, plan.targets, None
            )
        except tf.errors.OpError as error:
            raise self.explained(error) from None
        return plan.handler.build_results(self.session, values)

    def _plain_feeds(self, feeds: Mapping[Any, Any], plan: _Plan) -> dict[Any, np.ndarray] | None:
        """Feeds in the runtime's form, or None if any needs the conversions and errors of `Session.run`."""
        graph, arrays = self.session.graph, {}
        for tensor, value in feeds.items():
            if not (isinstance(tensor, tf.Tensor) and isinstance(value, _PLAIN_FEEDS)):
                return None
            if tensor.graph is not graph or tensor.name in plan.names or not graph.is_feedable(tensor):
                return None
            array = np.asarray(value, dtype=tensor.dtype.as_numpy_dtype)
            if not tensor.shape.is_compatible_with(array.shape):
                return None
            arrays[tensor._as_tf_output()] = array
        return arrays
