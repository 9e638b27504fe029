"""Repeats a `Session.run` without working out its fetches and feeds again, with the same results and errors.

Import it only if `direct_run.has_entry_point()`.
"""

from collections.abc import Callable, Hashable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf import direct_run, run_plans
from legacy_train.runtime.threads import TimedEntry

_MOST_PLANS = 256
# TensorFlow's own way to run. It takes the session, None, the fetches, the feeds, the options and the metadata.
Usual = Callable[..., Any]


class Runner:
    """The plans of one session. They go through `entry` or, without one, each finds its faster thread by itself.

    It never refers to its session, so the session may hold it.
    """

    def __init__(self, entry: direct_run.Entry | None = None) -> None:
        self._entry = entry
        self._plans: dict[Hashable, run_plans.Plan | None] = {}

    def run(self, usual: Usual, session: tf.Session, fetches: Any, feeds: Any, options: Any, metadata: Any) -> Any:
        # Most runs nest nothing. Their plan is found at once, as no container has the id of a tensor that it holds.
        kind = type(fetches)
        is_sequence = kind is list or kind is tuple
        leaves = fetches if is_sequence else (fetches,)
        fed = feeds or {}
        plan = self._plans.get((len(leaves), *map(id, leaves), *map(id, fed)))
        results = plan.run(session, fed.values(), options, metadata) if plan else None
        if results is None:
            return self._run_nested(usual, session, fetches, feeds, options, metadata)
        return kind(results) if is_sequence else results[0]

    def _run_nested(
        self, usual: Usual, session: tf.Session, fetches: Any, feeds: Any, options: Any, metadata: Any
    ) -> Any:
        leaves: list[Any] = []
        keys: list[Any] = []
        values: list[Any] = []
        try:
            run_plans.gather_fetches(fetches, leaves)
            run_plans.gather_feeds((feeds or {}).items(), keys, values)
        except run_plans.Unusual:
            is_plain = False
        else:
            is_plain = True
        if not is_plain:  # outside the handler, so that its errors have no context of ours
            return usual(session, None, fetches, feeds, options, metadata)

        known = self._plans
        identity = len(leaves), *[one if type(one) is str else id(one) for one in leaves + keys]
        plan = known.get(identity)
        planned = plan.run(session, values, options, metadata) if plan else None
        if planned is not None:
            return run_plans.shaped_like(fetches, iter(planned))
        results = usual(session, None, fetches, feeds, options, metadata)
        if len(known) >= _MOST_PLANS:
            known.clear()
        if identity not in known:
            known[identity] = None  # Many runs never come again, so only the second is planned.
        elif plan is None or plan.is_stale(session.graph):
            known[identity] = run_plans.plan_for(session.graph, leaves, keys, (self._entry or TimedEntry()).call)
        return results
