"""Picks ops and tensors by name or by test, and shows a set of ops as a subgraph."""

import re
from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf


def unique(items: Iterable[Any]) -> list[Any]:
    return list({id(item): item for item in items}.values())


def _listed(items: Any, kind: type, ignored: Any, check_graph: bool) -> list[Any]:
    found = list(items) if isinstance(items, Iterable) and not isinstance(items, tf.Tensor) else [items]
    for item in found:
        if not isinstance(item, (kind, ignored)):
            raise TypeError(f"Expected a tf.{kind.__name__}, not {item!r}.")
    if check_graph and len({item.graph for item in found}) > 1:
        raise ValueError("The ops and tensors must all be of one graph.")
    return [item for item in found if isinstance(item, kind)]


def _whole(graph: tf.Graph, allowed: bool) -> tf.Graph:
    if not allowed:
        raise TypeError("Give ops or tensors here, and not a whole graph.")
    return graph


def make_list_of_op(ops: Any, check_graph: bool = True, allow_graph: bool = True, ignore_ts: bool = False) -> list[Any]:
    if isinstance(ops, tf.Graph):
        return _whole(ops, allow_graph).get_operations()
    return _listed(ops, tf.Operation, tf.Tensor if ignore_ts else (), check_graph)


def make_list_of_t(ts: Any, check_graph: bool = True, allow_graph: bool = True, ignore_ops: bool = False) -> list[Any]:
    if isinstance(ts, tf.Graph):
        return get_tensors(_whole(ts, allow_graph))
    return _listed(ts, tf.Tensor, tf.Operation if ignore_ops else (), check_graph)


def get_tensors(graph: tf.Graph) -> list[tf.Tensor]:
    return [tensor for op in graph.get_operations() for tensor in op.outputs]


def get_generating_ops(ts: Any) -> list[tf.Operation]:
    return [tensor.op for tensor in make_list_of_t(ts, allow_graph=False)]


def get_consuming_ops(ts: Any) -> list[tf.Operation]:
    return unique(op for tensor in make_list_of_t(ts, allow_graph=False) for op in tensor.consumers())


def filter_ops(ops: Any, positive_filter: Any) -> list[tf.Operation]:
    return [op for op in make_list_of_op(ops) if positive_filter is True or positive_filter(op)]


def filter_ts(ops: Any, positive_filter: Any) -> list[tf.Tensor]:
    """The inputs and outputs of `ops` that pass the test, or all of them for True."""
    ops = make_list_of_op(ops)
    tensors = unique([*(t for op in ops for t in op.inputs), *(t for op in ops for t in op.outputs)])
    return [tensor for tensor in tensors if positive_filter is True or positive_filter(tensor)]


def filter_ops_from_regex(ops: Any, regex: Any) -> list[tf.Operation]:
    return filter_ops(ops, lambda op: re.search(regex, op.name))


def filter_ts_from_regex(ops: Any, regex: Any) -> list[tf.Tensor]:
    return filter_ts(ops, lambda tensor: re.search(regex, tensor.name))


def get_name_scope_ops(ops: Any, scope: str) -> list[tf.Operation]:
    return filter_ops_from_regex(ops, f"^{scope.rstrip('/')}(/.*)?$")


def _select(args: Any, graph: Any, by_pattern: Any, by_value: Any, positive_filter: Any) -> list[Any]:
    found = []
    for arg in args:
        if not isinstance(arg, (str, re.Pattern)):
            found += by_value(arg)
        elif graph is None:
            raise ValueError(f"Give `graph` too, to select by the pattern {arg!r}.")
        else:
            found += [item for item in by_pattern(graph, arg) if positive_filter is None or positive_filter(item)]
    return unique(found)


def select_ops(*args: Any, graph: Any = None, positive_filter: Any = None) -> list[tf.Operation]:
    """The ops given, and those of `graph` whose names match a pattern given."""
    return _select(args, graph, filter_ops_from_regex, lambda a: make_list_of_op(a, ignore_ts=True), positive_filter)


def select_ts(*args: Any, graph: Any = None, positive_filter: Any = None) -> list[tf.Tensor]:
    return _select(args, graph, filter_ts_from_regex, lambda a: make_list_of_t(a, ignore_ops=True), positive_filter)


class SubGraphView:
    """Some ops, with the tensors that enter them and those that leave or end there."""

    def __init__(self, inside_ops: Any = ()) -> None:
        self.ops = unique(make_list_of_op(inside_ops))
        inside = set(self.ops)
        self.graph = self.ops[0].graph if self.ops else None
        self.inputs = unique(tensor for op in self.ops for tensor in op.inputs if tensor.op not in inside)
        made = [tensor for op in self.ops for tensor in op.outputs]
        self.outputs = [tensor for tensor in made if not tensor.consumers() or set(tensor.consumers()) - inside]

    def __bool__(self) -> bool:
        return bool(self.ops)


def make_view(*args: Any, graph: Any = None) -> SubGraphView:
    if len(args) == 1 and isinstance(args[0], SubGraphView):
        return args[0]
    return SubGraphView(_select(args, graph, filter_ops_from_regex, make_list_of_op, None))


def make_view_from_scope(scope: str, graph: tf.Graph) -> SubGraphView:
    return SubGraphView(get_name_scope_ops(graph, scope))


def compute_boundary_ts(ops: Any) -> tuple[list[tf.Tensor], list[tf.Tensor], list[tf.Tensor]]:
    """The tensors that enter these ops, those that leave or end there, and those that pass between them."""
    view = SubGraphView(ops)
    inside = set(view.ops)
    return view.inputs, view.outputs, unique(t for op in view.ops for t in op.inputs if t.op in inside)


def select_ops_and_ts(*args: Any, **kwargs: Any) -> tuple[list[tf.Operation], list[tf.Tensor]]:
    """A pattern selects ops, unless it starts with "(?#ts)"."""
    are_tensors = [isinstance(arg, str) and arg.startswith("(?#ts)") for arg in args]
    for_ops = [arg for arg, is_tensor in zip(args, are_tensors) if not is_tensor]
    for_tensors = [arg for arg, is_tensor in zip(args, are_tensors) if is_tensor or not isinstance(arg, str)]
    return select_ops(*for_ops, **kwargs), select_ts(*for_tensors, **kwargs)
