"""A repeated `Session.run` does not work out the same fetches and feeds again, which takes most of a small step."""

import functools
import os
from typing import Any

from tensorflow.python.client import session
from tensorflow.python.framework.tensor import Tensor

from legacy_compat.mechanism.patch import Patch

patch = Patch()


OFF_VARIABLE = "LEGACY_TRAIN_PLAIN_SESSIONS"
_SKIPPED_STEPS = ("_do_run", "_extend_graph", "_call_tf_sessionrun", "_update_with_movers")


@patch.replace("tensorflow.python.client.session:BaseSession._run")
def _from_plans(usual: Any) -> Any:
    if os.environ.get(OFF_VARIABLE):
        return usual
    steps = [getattr(session.BaseSession, name) for name in _SKIPPED_STEPS]

    def new_runner(kind: type) -> Any:
        """False if the class has inner steps of its own, or this TensorFlow lacks the entry point."""
        from legacy_train._tf import direct_run

        if steps != [getattr(kind, name) for name in _SKIPPED_STEPS] or not direct_run.has_entry_point():
            return False
        from legacy_train.runtime import fast_runs

        return fast_runs.Runner()

    @functools.wraps(usual)
    def _run(self: Any, handle: Any, fetches: Any, feed_dict: Any, options: Any, run_metadata: Any) -> Any:
        members = self.__dict__
        is_usual = handle is None and (feed_dict is None or type(feed_dict) is dict) and not self._closed
        if is_usual and members.keys().isdisjoint(_SKIPPED_STEPS):
            runner = members.get("_legacy_runner")
            if runner is None:
                runner = members.setdefault("_legacy_runner", new_runner(type(self)))
            if runner:
                return runner.run(usual, self, fetches, feed_dict, options, run_metadata)
        return usual(self, handle, fetches, feed_dict, options, run_metadata)

    return _run


@patch.replace("tensorflow.python.framework.tensor:Tensor.__hash__")
def _without_asking_the_graph(usual: Any) -> Any:
    """Each key of a `feed_dict` is hashed on each step."""

    @functools.wraps(usual)
    def __hash__(self: Any) -> int:
        return usual(self) if Tensor._USE_EQUALITY else id(self)

    return __hash__
