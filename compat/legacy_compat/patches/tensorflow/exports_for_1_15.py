"""A SavedModel, a `.meta` file, a frozen graph or a Keras `.h5` file that is written here loads on 1.15."""

import copy
import functools
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import graph_io, meta_graph
from tensorflow.python.ops import gen_parsing_ops

from legacy_compat import hooks

_warned_of: set[str] = set()


def _warn(what: str, obstacles: set[str]) -> None:
    if not obstacles <= _warned_of:
        _warned_of.update(obstacles)
        tf.logging.warning(
            "TensorFlow 1.15 cannot load this %s, because it has: %s. Today's TensorFlow can.",
            *(what, ", ".join(sorted(obstacles))),
        )


def _downgraded(graph_def: tf.GraphDef) -> tf.GraphDef:
    from legacy_compat.for_old_servers import graphs

    _warn("graph", graphs.downgrade(graph_def))
    return graph_def


def _mark_single_examples() -> None:
    todays = gen_parsing_ops.parse_example_v2

    @functools.wraps(todays)
    def parse_example_v2(serialized: Any, *args: Any, **kwargs: Any) -> Any:
        from legacy_compat.for_old_servers.rewrites import SINGLE_EXAMPLE

        parsed = todays(serialized, *args, **kwargs)
        if not tf.executing_eagerly():
            for tensor in tf.nest.flatten(parsed)[:1]:
                if tensor.op.inputs[0].shape.rank == 0:
                    tensor.op._set_attr(SINGLE_EXAMPLE, tf.AttrValue(b=True))
        return parsed

    gen_parsing_ops.parse_example_v2 = parse_example_v2


def apply() -> None:
    _mark_single_examples()
    create = meta_graph.create_meta_graph_def
    freeze = tf.graph_util.convert_variables_to_constants
    write = graph_io.write_graph

    @functools.wraps(create)
    def create_meta_graph_def(*args: Any, **kwargs: Any) -> Any:
        created = create(*args, **kwargs)
        _downgraded(created.graph_def)
        return created

    @functools.wraps(freeze)
    def convert_variables_to_constants(*args: Any, **kwargs: Any) -> Any:
        return _downgraded(freeze(*args, **kwargs))

    @functools.wraps(write)
    def write_graph(graph_or_graph_def: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(graph_or_graph_def, tf.Graph):
            graph_or_graph_def = _downgraded(graph_or_graph_def.as_graph_def())
        elif isinstance(graph_or_graph_def, tf.GraphDef):
            graph_or_graph_def = _downgraded(copy.deepcopy(graph_or_graph_def))
        return write(graph_or_graph_def, *args, **kwargs)

    meta_graph.create_meta_graph_def = create_meta_graph_def
    tf.graph_util.convert_variables_to_constants = convert_variables_to_constants
    for name in ("tensorflow.python.framework.convert_to_constants", "tensorflow.python.framework.graph_util"):
        hooks.after_import(name, lambda module: setattr(module, freeze.__name__, convert_variables_to_constants))
    for module in (graph_io, tf.train, tf.io):
        module.write_graph = write_graph
    hooks.after_import("tf_keras.src.saving.legacy.hdf5_format", _patch_keras)


def _patch_keras(hdf5_format: Any) -> None:
    save = hdf5_format.save_weights_to_hdf5_group

    @functools.wraps(save)
    def save_weights_to_hdf5_group(group: Any, *args: Any, **kwargs: Any) -> None:
        """Saving a whole model calls this while the file is open, once its configs are written."""
        if group.name.endswith("/model_weights") and "model_config" in group.parent.attrs:
            from legacy_compat.for_old_servers import keras_files

            _warn("Keras file", keras_files.downgrade(group.parent.attrs))
        save(group, *args, **kwargs)

    hdf5_format.save_weights_to_hdf5_group = save_weights_to_hdf5_group
