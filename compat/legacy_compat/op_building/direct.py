"""Hands an op whose attributes are already checked to TensorFlow's C API, outside any `cond` or loop."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf
from tensorflow.python.client import pywrap_tf_session as c_api
from tensorflow.python.eager import context
from tensorflow.python.framework import ops
from tensorflow.python.util import tf_stack

_is_name = ops._VALID_OP_NAME_REGEX.match
_usual_creation = ops.Graph._create_op_internal


class Form(NamedTuple):
    kind: str
    attributes: list[tuple[str, bytes]]
    list_sizes: Sequence[int | None] = ()  # for each input, None if it is one tensor
    references: Sequence[int] = ()  # the inputs that the op must stay with


def serialized(attributes: dict[str, Any]) -> list[tuple[str, bytes]]:
    return [(name, value.SerializeToString()) for name, value in attributes.items()]


def plain_graph() -> tf.Graph | None:
    """The default graph, if it is no function's and nothing listens for its ops."""
    graph = ops.get_default_graph()
    local = context.context()._thread_local_data
    is_plain = type(graph) is ops.Graph and not (graph._building_function or local.is_eager or local.op_callbacks)
    return graph if is_plain else None


def _has_plain_scope(attributes: dict[str, Any]) -> bool:
    """A variable's initializer is made in a scope that keeps it with the variable."""
    return not attributes or (attributes.keys() == {"_class"} and type(attributes["_class"]) is tf.AttrValue)


def is_possible(graph: tf.Graph, name: Any) -> bool:
    return (
        type(name) is str
        and graph._control_flow_context is None
        and not (graph._finalized or graph._container)
        and not (graph._op_to_kernel_label_map or graph._gradient_override_map)
        and _has_plain_scope(graph._attr_scope_map)
        and ops.Graph._create_op_internal is _usual_creation
        and all(type(anchor) is ops.Operation for anchor in graph._colocation_stack.peek_objs())
        and bool(_is_name(name) and _is_name(graph._name_stack or name))
    )


def _describe(graph: tf.Graph, form: Form, name: str, tensors: Sequence[tf.Tensor]) -> Any:
    with graph._c_graph.get() as c_graph:
        description = c_api.TF_NewOperation(c_graph, form.kind, name)
    outputs = (tensor._as_tf_output() for tensor in tensors)
    for size in form.list_sizes:
        if size is None:
            c_api.TF_AddInput(description, next(outputs))
        else:
            c_api.TF_AddInputList(description, [next(outputs) for _ in range(size)])
    for attribute, value in form.attributes:
        c_api.TF_SetAttrValueProto(description, attribute, value)
    return description


def _place_with(description: Any, anchors: list[tf.Operation]) -> None:
    groups = tf.AttrValue()
    groups.list.s.extend(sorted({group for anchor in anchors for group in anchor.colocation_groups()}))
    c_api.TF_SetAttrValueProto(description, "_class", groups.SerializeToString())


def make(graph: tf.Graph, form: Form, name: str, tensors: Sequence[tf.Tensor] = ()) -> tf.Operation:
    """Call it only if `is_possible`."""
    sources = [tensor.op for tensor in tensors]
    anchors = [*(sources[place] for place in reversed(form.references)), *graph._colocation_stack.peek_objs()]
    with graph._mutation_lock():
        description = _describe(graph, form, name[:-1] if name[-1] == "/" else graph.unique_name(name), tensors)
        controllers = graph._control_dependencies_stack
        for control in graph._control_dependencies_for_inputs(set(sources)) if controllers else ():
            c_api.TF_AddControlInput(description, control._c_op)
        if anchors:
            _place_with(description, anchors)
        elif graph._attr_scope_map:
            c_api.TF_SetAttrValueProto(description, "_class", graph._attr_scope_map["_class"].SerializeToString())
        try:
            c_op = c_api.TF_FinishOperation(description)
        except tf.errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None
        c_api.TF_SetOpStackTrace(c_op, tf_stack.extract_stack())
        op = ops.Operation(c_op, ops.SymbolicTensor)
        op._init(graph)
        op._original_op = graph._default_original_op
        if any(source._control_flow_context is not None for source in sources):
            op._control_flow_post_processing(tensors)
        op._gradient_function = graph._gradient_function_map.get(form.kind)
        for controller in controllers:
            controller.add_op(op)
        if form.references or not graph._device_function_stack:
            op._device_code_locations = []
        else:
            graph._apply_device_functions(op)
        op._colocation_code_locations = graph._snapshot_colocation_stack_metadata() if anchors else {}
        if device := next((anchor.device for anchor in anchors if anchor.device), None):
            op._set_device(device)
    return op
