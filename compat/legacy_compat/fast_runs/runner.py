"""Finds a run's plan in its session, or has TensorFlow do the run and plans the next one."""

from collections.abc import Callable
from typing import Any

from legacy_compat.fast_runs import plans

_MOST_PLANS = 256


def run(usual: Callable[..., Any], session: Any, fetches: Any, feed_dict: Any, options: Any, metadata: Any) -> Any:
    # Plans live in the session and never refer to it, so they go when it goes.
    known = session.__dict__.setdefault("_legacy_plans", {})
    # Most runs nest nothing. Their plan is found at once, as no container can have the id of a tensor that it holds.
    kind = type(fetches)
    is_sequence = kind is list or kind is tuple
    leaves = fetches if is_sequence else (fetches,)
    fed = feed_dict or {}
    plan = known.get((len(leaves), *map(id, leaves), *map(id, fed)))
    results = plan and plan.run(session, fed.values(), options, metadata)
    if results is None:
        return _run_nested(usual, session, fetches, feed_dict, options, metadata)
    return kind(results) if is_sequence else results[0]


def _run_nested(
    usual: Callable[..., Any], session: Any, fetches: Any, feed_dict: Any, options: Any, metadata: Any
) -> Any:
    leaves: list[Any] = []
    keys: list[Any] = []
    values: list[Any] = []
    try:
        plans.gather_fetches(fetches, leaves)
        plans.gather_feeds((feed_dict or {}).items(), keys, values)
    except plans.Unusual:
        is_plain = False
    else:
        is_plain = True
    if not is_plain:  # outside the handler, so that its errors have no context of ours
        return usual(session, None, fetches, feed_dict, options, metadata)

    known = session._legacy_plans
    identity = len(leaves), *[one if type(one) is str else id(one) for one in leaves + keys]
    plan = known.get(identity)
    results = plan and plan.run(session, values, options, metadata)
    if results is not None:
        return plans.shaped_like(fetches, iter(results))
    results = usual(session, None, fetches, feed_dict, options, metadata)
    if len(known) >= _MOST_PLANS:
        known.clear()
    if identity not in known:
        known[identity] = None  # Many runs never come again, so only the second is planned.
    elif plan is None or plan.is_stale(session._graph):
        known[identity] = plans.plan_for(session._graph, leaves, keys)
    return results
