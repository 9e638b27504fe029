"""Runs steps without the per-call cost of `Session.run`, with the same results and errors."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._tf import direct_run, version

_MOST_PLANS = 256
_PLAIN_FEEDS = (np.ndarray, np.generic, float, bool)


def for_session(session: tf.Session) -> "Stepper":
    """The fastest stepper that this TensorFlow allows."""
    version.warn_if_untested()
    return _DirectStepper(session) if direct_run.is_available() else Stepper(session)


class Stepper:
    """Runs fetches in one session, through TensorFlow's public API alone."""

    def __init__(self, session: tf.Session) -> None:
        self.session = session

    def use_calling_thread(self, is_used: bool) -> None:
        """Says whether later steps run in the calling thread or in TensorFlow's pool. This class has only the pool."""

    def bind(self, tensors: list[tf.Tensor], targets: list[tf.Operation]) -> Callable[[], list[Any]]:
        """The cheapest call that gives the tensors' values. Pass its errors to `explained`."""
        return lambda: self.session.run([tensors, targets])[0]

    def explained(self, error: tf.errors.OpError) -> tf.errors.OpError:
        """The error as `Session.run` raises it: with its op, and where the op was made."""
        return error

    def run(self, fetches: Any, feeds: Mapping[Any, Any] | None = None) -> Any:
        """Like `Session.run`."""
        return self.session.run(fetches, feeds)


def _signature(fetches: Any) -> Hashable:
    """Equal for two requests only if they fetch the same things in the same structure."""
    if isinstance(fetches, str):
        return fetches
    if isinstance(fetches, (list, tuple)):
        return (type(fetches), *map(_signature, fetches))
    if isinstance(fetches, dict):
        return (type(fetches), tuple(fetches), *map(_signature, fetches.values()))
    return id(fetches)


class _DirectStepper(Stepper):
    """Goes straight to the session's C entry point."""

    def __init__(self, session: tf.Session) -> None:
        super().__init__(session)
        self._runner = direct_run.DirectRunner(session)
        self._in_calling_thread = False
        # Signatures hold ids, which stay unique only while their objects live. So each plan is kept with its fetches.
        self._plans: dict[Hashable, tuple[direct_run.Plan, list[Any]]] = {}

    def use_calling_thread(self, is_used: bool) -> None:
        self._in_calling_thread = is_used

    def bind(self, tensors: list[tf.Tensor], targets: list[tf.Operation]) -> Callable[[], list[Any]]:
        return self._runner.bind(tensors, targets, self._in_calling_thread)

    def explained(self, error: tf.errors.OpError) -> tf.errors.OpError:
        return self._runner.explained(error)

    def run(self, fetches: Any, feeds: Mapping[Any, Any] | None = None) -> Any:
        key = _signature(fetches)
        known = self._plans.get(key)
        if known is None:
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            known = self._plans[key] = direct_run.Plan(self.session.graph, fetches), tf.nest.flatten(fetches)
        plan = known[0]
        arrays = self._plain_feeds(feeds, plan) if feeds else []
        if arrays is None:
            return self.session.run(fetches, feeds)
        return self._runner.run(plan, arrays, self._in_calling_thread)

    def _plain_feeds(self, feeds: Mapping[Any, Any], plan: direct_run.Plan) -> list[tuple[Any, np.ndarray]] | None:
        """Feeds in the runtime's form, or None if any needs the conversions and errors of `Session.run`."""
        graph = self.session.graph
        arrays = []
        for tensor, value in feeds.items():
            if not (isinstance(tensor, tf.Tensor) and isinstance(value, _PLAIN_FEEDS)):
                return None
            if tensor.graph is not graph or tensor.name in plan.fetched_names or not graph.is_feedable(tensor):
                return None
            array = np.asarray(value, dtype=tensor.dtype.as_numpy_dtype)
            if not tensor.shape.is_compatible_with(array.shape):
                return None
            arrays.append((tensor, array))
        return arrays
