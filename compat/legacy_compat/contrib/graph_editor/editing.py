"""Copies ops, and changes what they read."""

from collections.abc import Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.graph_editor.selection import SubGraphView, make_list_of_op, make_list_of_t, make_view
from legacy_compat.contrib.graph_editor.walks import ControlOutputs, get_walks_intersection_ops

_STANDARD_COLLECTIONS = {value for key, value in vars(tf.GraphKeys).items() if key.isupper() and isinstance(value, str)}


def add_control_inputs(op: tf.Operation, cops: Any) -> None:
    added = make_list_of_op(cops, allow_graph=False)
    for earlier in added:
        if earlier in op.control_inputs:
            raise ValueError(f"{op.name} already waits for {earlier.name}.")
    op._add_control_inputs(added)


def remove_control_inputs(op: tf.Operation, cops: Any) -> None:
    removed = make_list_of_op(cops, allow_graph=False)
    for earlier in removed:
        if earlier not in op.control_inputs:
            raise ValueError(f"{op.name} does not wait for {earlier.name}.")
    kept = [earlier for earlier in op.control_inputs if earlier not in removed]
    op._remove_all_control_inputs()
    op._add_control_inputs(kept)


def _rewire(new: list[tf.Tensor], old: list[tf.Tensor], can_modify: Any, cannot_modify: Any) -> int:
    if len(new) != len(old):
        raise ValueError("The two lists of tensors must have one length.")
    allowed = None if can_modify is None else set(make_list_of_op(can_modify))
    barred = set(make_list_of_op(cannot_modify or ()))
    changes = []
    for wanted, present in zip(new, old):
        if not (wanted.dtype.is_compatible_with(present.dtype) and wanted.shape.is_compatible_with(present.shape)):
            raise ValueError(f"{wanted} cannot take the place of {present}: its type or shape differs.")
        readers = [op for op in set(present.consumers()) - barred if allowed is None or op in allowed]
        if wanted is not present:
            changes += [(op, index, wanted) for op in readers for index, t in enumerate(op.inputs) if t is present]
    for op, index, wanted in changes:
        op._update_input(index, wanted)
    return len(changes)


def reroute_ts(ts0: Any, ts1: Any, can_modify: Any = None, cannot_modify: Any = None) -> int:
    """Makes the readers of `ts1` read `ts0`, and returns the number of inputs changed."""
    return _rewire(make_list_of_t(ts0), make_list_of_t(ts1), can_modify, cannot_modify)


def swap_ts(ts0: Any, ts1: Any, can_modify: Any = None, cannot_modify: Any = None) -> int:
    first, second = make_list_of_t(ts0), make_list_of_t(ts1)
    return _rewire(first + second, second + first, can_modify, cannot_modify)


class TransformerInfo:
    """Which op or tensor is the copy of which."""

    def __init__(self, copies: dict[tf.Operation, tf.Operation]) -> None:
        self._transformed_ops = copies

    def transformed(self, original: Any, missing_fn: Any = None) -> Any:
        return _counterparts(original, self._transformed_ops, missing_fn)

    def original(self, transformed: Any, missing_fn: Any = None) -> Any:
        return _counterparts(transformed, {copy: op for op, copy in self._transformed_ops.items()}, missing_fn)


def _counterparts(structure: Any, pairs: Mapping[Any, Any], missing_fn: Any) -> Any:
    def counterpart(item: Any) -> Any:
        if isinstance(item, tf.Tensor) and item.op in pairs:
            return pairs[item.op].outputs[item.value_index]
        if isinstance(item, tf.Operation) and item in pairs:
            return pairs[item]
        return missing_fn(item) if missing_fn else None

    return tf.nest.map_structure(counterpart, structure)


def _placeholder_for(tensor: tf.Tensor) -> tf.Tensor:
    name = f"geph__{tensor.op.name.rpartition('/')[2]}_{tensor.value_index}"
    return tf.placeholder(tensor.dtype.base_dtype, tensor.shape, name)


def _copy(
    sgv: Any, given: Mapping[Any, Any] | None, dst_graph: Any, dst_scope: str, src_scope: str, reuse_dst_scope: bool
) -> tuple[SubGraphView, TransformerInfo]:
    """Inputs from outside become placeholders, unless `given` is a mapping and they can be read where they are."""
    view = make_view(sgv)
    graph = dst_graph or view.graph or tf.get_default_graph()
    source = src_scope and src_scope.rstrip("/") + "/"
    target = (
        dst_scope and (dst_scope if reuse_dst_scope else graph.unique_name(dst_scope.rstrip("/"))).rstrip("/") + "/"
    )
    copies: dict[tf.Operation, tf.Operation] = {}
    inside, back_edges = set(view.ops), []
    replacements = {id(tensor): replacement for tensor, replacement in (given or {}).items()}

    def input_for(tensor: tf.Tensor) -> tf.Tensor:
        if tensor.op in copies:
            return copies[tensor.op].outputs[tensor.value_index]
        if id(tensor) not in replacements:
            is_readable = given is not None and graph is view.graph and tensor.op not in inside
            replacements[id(tensor)] = tensor if is_readable else _placeholder_for(tensor)
        return replacements[id(tensor)]

    with graph.as_default(), graph.name_scope(None):
        for op in sorted(view.ops, key=lambda op: op._id):
            if not op.name.startswith(source):
                raise ValueError(f"{op.name} is not in the scope {src_scope!r}.")
            # A loop reads a tensor that was made after its reader.
            back_edges += [(op, i, t) for i, t in enumerate(op.inputs) if t.op in inside and t.op not in copies]
            attrs = {key: value for key, value in op.node_def.attr.items() if key != "_class"}
            inputs, name = list(map(input_for, op.inputs)), target + op.name[len(source) :]
            with graph.device(op.device):
                copies[op] = graph._create_op_internal(op.type, inputs, name=name, attrs=attrs)
    for op, index, tensor in back_edges:
        copies[op]._update_input(index, input_for(tensor))
    for op, made in copies.items():
        waits = [copies.get(earlier, earlier) for earlier in op.control_inputs]
        made._add_control_inputs([earlier for earlier in waits if earlier.graph is graph])
    _collect(view.graph, graph, copies, source, target)
    return SubGraphView([copies[op] for op in view.ops]), TransformerInfo(copies)


def _collect(old: Any, new: tf.Graph, copies: Mapping[Any, Any], source: str, target: str) -> None:
    for key in old.get_all_collection_keys() if old else ():
        members = [item for item in old.get_collection(key) if isinstance(item, (tf.Tensor, tf.Operation))]
        for made in _counterparts(members, copies, None):
            if made is not None:
                new.add_to_collection(key if key in _STANDARD_COLLECTIONS else target + key.removeprefix(source), made)


def copy(
    sgv: Any, dst_graph: Any = None, dst_scope: str = "", src_scope: str = "", reuse_dst_scope: bool = False
) -> tuple[SubGraphView, TransformerInfo]:
    """Copies a subgraph, whose inputs become placeholders."""
    return _copy(sgv, None, dst_graph, dst_scope, src_scope, reuse_dst_scope)


def copy_with_input_replacements(
    sgv: Any,
    replacement_ts: Mapping[Any, Any],
    dst_graph: Any = None,
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> tuple[SubGraphView, TransformerInfo]:
    """Copies a subgraph. The copy reads the same inputs, apart from the keys of `replacement_ts`."""
    return _copy(sgv, replacement_ts, dst_graph, dst_scope, src_scope, reuse_dst_scope)


def graph_replace(
    target_ts: Any,
    replacement_ts: Mapping[Any, Any],
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> Any:
    """What `target_ts` would be, if each key of `replacement_ts` were its value."""
    targets = make_list_of_t(tf.nest.flatten(target_ts))
    between = get_walks_intersection_ops(list(replacement_ts), targets, control_ios=ControlOutputs(targets[0].graph))
    if not between:
        raise ValueError("The targets do not depend on the tensors to replace.")
    _, info = _copy(between, replacement_ts, None, dst_scope, src_scope, reuse_dst_scope)
    return info.transformed(target_ts, lambda unchanged: unchanged)
