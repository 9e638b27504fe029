"""The ops that lead to others, or follow from them."""

import collections
from collections.abc import Callable, Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.graph_editor.selection import (
    get_consuming_ops,
    get_generating_ops,
    make_list_of_op,
    make_list_of_t,
    unique,
)

Ops = list[tf.Operation]


class ControlOutputs:
    """For each op of a graph, the ops that have it as a control input."""

    def __init__(self, graph: tf.Graph) -> None:
        self.graph = graph
        self.update()

    def update(self) -> "ControlOutputs":
        self._followers: dict[tf.Operation, Ops] = {}
        for op in self.graph.get_operations():
            for earlier in op.control_inputs:
                self._followers.setdefault(earlier, []).append(op)
        return self

    def get_all(self) -> dict[tf.Operation, Ops]:
        return self._followers

    def get(self, op: tf.Operation) -> Any:
        return self._followers.get(op, ())


def _seeds(seeds: Any, ops_of_tensors: Callable[[Any], Ops]) -> Ops:
    seeds = [seeds] if isinstance(seeds, (tf.Tensor, tf.Operation)) else list(seeds)
    are_tensors = seeds and isinstance(seeds[0], tf.Tensor)
    return unique(ops_of_tensors(seeds) if are_tensors else make_list_of_op(seeds))


def _walk(seeds: Ops, step: Callable[[Any], Iterable[Any]], inclusive: bool, within_ops: Any, within_fn: Any) -> Ops:
    allowed = set(make_list_of_op(within_ops)) if within_ops else None
    reached = dict.fromkeys(op for op in seeds if allowed is None or op in allowed)
    seed_count, waiting = len(reached), collections.deque(reached)
    while waiting:
        for op in step(waiting.popleft()):
            if op not in reached and (allowed is None or op in allowed) and (within_fn is None or within_fn(op)):
                reached[op] = None
                waiting.append(op)
    return list(reached)[0 if inclusive else seed_count :]


def get_forward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    stop_at_ts: Any = (),
    control_outputs: ControlOutputs | None = None,
) -> Ops:
    stops = set(map(id, make_list_of_t(stop_at_ts)))

    def following(op: tf.Operation) -> Ops:
        readers = [reader for tensor in op.outputs if id(tensor) not in stops for reader in tensor.consumers()]
        return [*readers, *(control_outputs.get(op) if control_outputs else ())]

    return _walk(_seeds(seed_ops, get_consuming_ops), following, inclusive, within_ops, within_ops_fn)


def get_backward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    stop_at_ts: Any = (),
    control_inputs: bool = False,
) -> Ops:
    stops = set(map(id, make_list_of_t(stop_at_ts)))

    def preceding(op: tf.Operation) -> Ops:
        return [*(t.op for t in op.inputs if id(t) not in stops), *(op.control_inputs if control_inputs else ())]

    return _walk(_seeds(seed_ops, get_generating_ops), preceding, inclusive, within_ops, within_ops_fn)


def _both_walks(
    forward_seed_ops: Any,
    backward_seed_ops: Any,
    forward_inclusive: bool = True,
    backward_inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    control_inputs: bool = False,
    control_outputs: ControlOutputs | None = None,
    control_ios: ControlOutputs | None = None,
) -> tuple[Ops, Ops]:
    within = within_ops, within_ops_fn, ()
    return (
        get_forward_walk_ops(forward_seed_ops, forward_inclusive, *within, control_ios or control_outputs),
        get_backward_walk_ops(backward_seed_ops, backward_inclusive, *within, bool(control_ios or control_inputs)),
    )


def get_walks_intersection_ops(*args: Any, **kwargs: Any) -> Ops:
    forward, backward = _both_walks(*args, **kwargs)
    return list(filter(set(backward).__contains__, forward))


def get_walks_union_ops(*args: Any, **kwargs: Any) -> Ops:
    forward, backward = _both_walks(*args, **kwargs)
    return unique(forward + backward)


def get_ops_ios(
    ops: Any, control_inputs: bool = False, control_outputs: ControlOutputs | None = None, control_ios: Any = None
) -> Ops:
    """The ops next to these, before or after."""
    followers, found = control_ios or control_outputs, []
    for op in make_list_of_op(ops):
        found += [*get_generating_ops(list(op.inputs)), *get_consuming_ops(op.outputs)]
        found += [
            *(followers.get(op) if followers else ()),
            *(op.control_inputs if control_ios or control_inputs else ()),
        ]
    return unique(found)


def get_within_boundary_ops(
    ops: Any,
    seed_ops: Any,
    boundary_ops: Any = (),
    inclusive: bool = True,
    control_inputs: bool = False,
    control_outputs: ControlOutputs | None = None,
    control_ios: Any = None,
) -> Ops:
    """Those of `ops` that are connected to the seeds without crossing the boundary, and if `inclusive` its own."""
    seeds, boundary = make_list_of_op(seed_ops, allow_graph=False), set(make_list_of_op(boundary_ops))
    if boundary & set(seeds):
        raise ValueError("A seed must not be on the boundary.")

    def neighbours(op: tf.Operation) -> Ops:
        return [] if op in boundary else get_ops_ios(op, control_inputs, control_outputs, control_ios)

    reached = set(_walk(seeds, neighbours, inclusive=True, within_ops=None, within_fn=None))
    return [op for op in make_list_of_op(ops) if op in reached and (inclusive or op not in boundary)]
