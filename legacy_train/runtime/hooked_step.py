"""One step under TensorFlow's hook protocol: `before_run`, merged fetches and feeds, `after_run`."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.runtime.stepper import Stepper

_Context, _Values, _Options, _Metadata = (
    tf.train.SessionRunContext,
    tf.train.SessionRunValues,
    tf.RunOptions,
    tf.RunMetadata,
)


class HookedStep:
    """Asks the hooks what they want and runs it with the loop's own fetches. `tell` then hands out the results."""

    __slots__ = ("context", "own", "_results", "_options", "_metadata")

    def __init__(
        self,
        stepper: Stepper,
        hooks: Sequence[tf.train.SessionRunHook],
        arguments: tf.train.SessionRunArgs,
        fetches: Any,
        run_alone: Callable[[], Any],
    ) -> None:
        self.context = _Context(arguments, stepper.session)
        self._options, self._metadata = _Options(), _Metadata()
        askers, wanted, feeds, traced = [], [fetches], {}, False
        for hook in hooks:
            request = hook.before_run(self.context)
            if request is None:
                continue
            if request.fetches is not None:
                askers.append(id(hook))
                wanted.append(request.fetches)
            if request.feed_dict:
                twice = [key for key in request.feed_dict if key in feeds]
                if twice:
                    raise RuntimeError(f"Two hooks feed the same tensors: {twice}. The second is {hook!r}.")
                feeds.update(request.feed_dict)
            if request.options:
                _merge_options(self._options, request.options)
                traced = True
        if traced:
            values = stepper.session.run(wanted, feeds, self._options, self._metadata)
        elif askers or feeds:
            values = stepper.run(wanted, feeds)
        else:
            values = [run_alone()]
        self.own = values[0]
        self._results = dict(zip(askers, values[1:]))

    def tell(self, hook: tf.train.SessionRunHook) -> None:
        hook.after_run(self.context, _Values(self._results.get(id(hook)), self._options, self._metadata))


def _merge_options(merged: tf.RunOptions, incoming: tf.RunOptions) -> None:
    """Each option takes the strongest value that a hook asks for."""
    strongest = {
        name: max(getattr(merged, name), getattr(incoming, name))
        for name in ("trace_level", "timeout_in_ms", "inter_op_thread_pool")
    }
    merged.MergeFrom(incoming)
    for name, value in strongest.items():
        setattr(merged, name, value)
