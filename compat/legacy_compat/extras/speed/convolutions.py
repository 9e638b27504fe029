"""Convolutions go round oneDNN's reference kernel, to which TensorFlow 2.22 leaves many shapes, such as one image."""

import functools
import inspect
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.util import _pywrap_util_port

from legacy_compat import versions
from legacy_compat.convolutions import geometry
from legacy_compat.extras.start_up import one_dnn
from legacy_compat.mechanism.patch import Function, Patch

patch = Patch()
_signature = functools.cache(inspect.signature)


@functools.cache
def _is_affected() -> bool:
    is_release = (versions.installed_tensorflow() or "").startswith("2.22.")
    return is_release and _pywrap_util_port.IsMklEnabled() and bool(one_dnn.processor_flags())


@functools.cache
def _start_detours() -> None:
    from legacy_compat.convolutions import detours
    from legacy_train._tf import graph_plugin

    if not graph_plugin.register(detours.rewrite, mark=b"Conv"):
        tf.logging.warning(
            "This build of TensorFlow takes no graph plug-in, so a convolution of this graph stays on oneDNN's slow "
            "reference kernel. Try TF_ENABLE_ONEDNN_OPTS=0."
        )


def _note(op: tf.Operation) -> None:
    """A process without such an op is spared Grappler's calls."""
    from legacy_compat.convolutions import detours

    if op.type not in detours.OPS or _start_detours.cache_info().currsize:
        return
    node = op.node_def
    given, made = op.inputs[0].shape, op.outputs[0].shape
    if (
        detours.has_channels_first(node)
        or (op.type in detours.FORWARD and geometry.may_be_one_image(given))
        or (op.type in detours.FILTER_GRADIENTS and detours.filter_gradient(node, given, made).paddings_if_slow())
    ):
        _start_detours()


def _is_float_on_cpu(value: Any) -> bool:
    return getattr(value, "dtype", None) in (tf.float32, "float32") and not tf.config.get_visible_devices("GPU")


def _in_graph(result: Any) -> Any:
    if tf.is_symbolic_tensor(result) and _is_affected():
        _note(result.op)
    return result


@patch.wrap("tensorflow.python.ops.gen_nn_ops:conv2d")
def _forward(todays: Function, /, input: Any, *args: Any, **kwargs: Any) -> Any:
    if tf.executing_eagerly() and _is_affected() and _is_float_on_cpu(input) and tuple(input.shape)[:-3] == (1,):
        return todays(tf.concat([input, input], 0), *args, **kwargs)[:1]
    return _in_graph(todays(input, *args, **kwargs))


@patch.wrap("tensorflow.python.ops.gen_nn_ops:{conv2d_backprop_filter,conv3d_backprop_filter_v2}")
def _filter_gradient(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    if not (tf.executing_eagerly() and _is_affected()):
        return _in_graph(todays(*args, **kwargs))
    bound = _signature(todays).bind(*args, **kwargs)
    bound.apply_defaults()
    given = bound.arguments
    images = tf.convert_to_tensor(given["input"])
    paddings = geometry.FilterGradient(
        images.shape,
        tf.TensorShape(list(map(int, given["filter_sizes"]))),
        given["strides"],
        given["dilations"],
        padding=tf.compat.as_str(given["padding"]),
        data_format=tf.compat.as_str(given["data_format"]),
    ).paddings_if_slow()
    if paddings and _is_float_on_cpu(images):
        if images.shape.rank == 4:
            given.update(padding="EXPLICIT", explicit_paddings=sum(paddings, []))
        else:
            given.update(padding="VALID", input=tf.pad(images, paddings))
    return todays(**given)


@patch.wrap("tensorflow.python.ops.gen_nn_ops:conv2d_backprop_input")
def _input_gradient(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    return _in_graph(todays(*args, **kwargs))


@patch.wrap("tensorflow.python.framework.importer:_ProcessNewOps")
def _in_imported_graphs(todays: Function, graph: tf.Graph) -> None:
    known = graph.version
    todays(graph)
    for op in graph.get_operations()[known:] if _is_affected() else ():
        _note(op)
