"""Finds a run's plan in its session, or has TensorFlow do the run and plans the next one."""

from collections.abc import Callable
from typing import Any

from legacy_compat.fast_runs import plans
from legacy_compat.fast_runs.entry import Entry

_MOST_PLANS = 256


def run(usual: Callable[..., Any], session: Any, fetches: Any, feed_dict: Any, options: Any, metadata: Any) -> Any:
    leaves: list[Any] = []
    keys: list[Any] = []
    values: list[Any] = []
    # Plans live in the session and never refer to it, so they go when it goes.
    known = session.__dict__.setdefault("_legacy_plans", {})
    identity = feeds = None
    try:
        plans.gather_fetches(fetches, leaves)
        if feed_dict:
            plans.gather_feeds(feed_dict.items(), keys, values)
        identity = len(leaves), *[one if type(one) is str else id(one) for one in leaves + keys]
        plan, entry = known.get(identity, (None, None))
        if plan and plan.restrictions == plans.restrictions(session._graph):
            feeds = plan.feeds(values)
    except plans.Unusual:
        identity = None
    if feeds is not None:
        results = session._do_call(entry.call, session, options, feeds, plan.outputs, plan.targets, metadata)
        return plans.shaped_like(fetches, plan.by_leaf(results))
    results = usual(session, None, fetches, feed_dict, options, metadata)
    if identity is not None:
        if len(known) >= _MOST_PLANS:
            known.clear()
        try:
            known[identity] = plans.Plan(session._graph, leaves, keys), Entry()
        except plans.Unusual:
            known.pop(identity, None)
    return results
