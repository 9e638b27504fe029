"""The parts of tf.contrib.framework that neither TensorFlow nor tf-slim kept."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import confusion_matrix
from tensorflow.python.training import checkpoint_ops
from tf_slim.ops.variables import get_variable_full_name


def experimental(func: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a function warn that it may change."""

    @functools.wraps(func)
    def warning_first(*args: Any, **kwargs: Any) -> Any:
        tf.logging.warning("%s is experimental.", func.__qualname__)
        return func(*args, **kwargs)

    return warning_first


def assert_scalar_int(tensor: Any, name: str | None = None) -> tf.Tensor:
    tensor = tf.convert_to_tensor(tensor)
    if not tensor.dtype.is_integer:
        raise ValueError(f"{tensor} must be an integer.")
    return tf.assert_scalar(tensor, name)


def reduce_sum_n(tensors: Any, name: str | None = None) -> tf.Tensor:
    """The sum of all elements of all the tensors."""
    if not tensors:
        raise ValueError("reduce_sum_n needs at least one tensor.")
    return tf.add_n([tf.reduce_sum(tensor) for tensor in tensors], name)


def remove_squeezable_dimensions(predictions: Any, labels: Any, name: str | None = None) -> tuple[Any, Any]:
    """Drops a last dimension of size 1 from whichever has one dimension more."""
    labels, predictions = confusion_matrix.remove_squeezable_dimensions(labels, predictions, name=name)
    return predictions, labels


def with_shape(expected_shape: Any, tensor: Any) -> tf.Tensor:
    """`tensor`, checked against a list of sizes now if possible, or against a shape tensor when it runs."""
    if isinstance(tensor, tf.SparseTensor):
        raise ValueError("with_shape takes no SparseTensor.")
    tensor = tf.convert_to_tensor(tensor)
    if tf.is_tensor(expected_shape) and not expected_shape.dtype.is_integer:
        raise ValueError(f"A shape must be of integers, not {expected_shape.dtype.name}.")
    if not tf.is_tensor(expected_shape):
        tensor.shape.assert_is_compatible_with(expected_shape)
        return tensor if tensor.shape.is_fully_defined() else tf.ensure_shape(tensor, expected_shape)
    actual = tf.shape(tensor, out_type=expected_shape.dtype)
    is_same = tf.cond(
        tf.equal(tf.size(actual), tf.size(expected_shape)),
        lambda: tf.reduce_all(tf.equal(actual, tf.placeholder_with_default(expected_shape, None))),
        lambda: tf.constant(False),
    )
    with tf.control_dependencies([tf.Assert(is_same, ["Expected the shape", expected_shape, "and not", actual])]):
        return tf.identity(tensor)


def with_same_shape(expected_tensor: tf.Tensor, tensor: Any) -> tf.Tensor:
    """`tensor`, checked to have the shape of `expected_tensor`."""
    known = expected_tensor.shape.is_fully_defined()
    return with_shape(expected_tensor.shape.as_list() if known else tf.shape(expected_tensor), tensor)


def _own_part(variable: Any, whole: Any) -> Any:
    part = variable._save_slice_info
    if part is None:
        return whole
    return whole[tuple(slice(start, start + size) for start, size in zip(part.var_offset, part.var_shape))]


def assign_from_checkpoint(model_path: str, var_list: Any, ignore_missing_vars: bool = False) -> tuple[Any, dict]:
    """An op that loads variables from a checkpoint, and the feeds to run it with.

    `var_list` has variables, or maps names in the checkpoint to a variable or to the parts of a partitioned one.
    tf-slim's own cannot load such parts with today's NumPy.
    """
    if isinstance(var_list, (list, tuple)):
        wanted = [(get_variable_full_name(variable), variable) for variable in var_list]
    else:
        wanted = [(name, variable) for name, parts in var_list.items() for variable in tf.nest.flatten(parts)]
    reader = tf.train.NewCheckpointReader(model_path)
    missing = sorted({name for name, _ in wanted if not reader.has_tensor(name)})
    if missing and not ignore_missing_vars:
        raise ValueError(f"The checkpoint {model_path} lacks {', '.join(missing)}.")
    for name in missing:
        tf.logging.warning("The checkpoint lacks %s, which keeps its value.", name)
    read = functools.cache(reader.get_tensor)
    assignments, feeds = [], {}
    for name, variable in wanted:
        if name not in missing:
            value = _own_part(variable, read(name))
            if not variable.shape.is_compatible_with(value.shape):
                raise ValueError(f"{name} has the shape {value.shape} in the checkpoint, not {variable.shape}.")
            fed = tf.placeholder(variable.dtype.base_dtype, variable.shape, f"placeholder/{variable.op.name}")
            assignments.append(variable.assign(fed))
            feeds[fed] = value
    return tf.group(*assignments), feeds


def zero_initializer(ref: Any, use_locking: bool = True, name: str = "zero_initializer") -> Any:
    """Initialises a variable with zeros. Running it fails if the variable is initialised already."""
    fresh = tf.Assert(tf.logical_not(tf.is_variable_initialized(ref)), ["The variable is already initialized."])
    with tf.control_dependencies([fresh]):
        return tf.assign(ref, tf.zeros(ref.shape, ref.dtype.base_dtype), use_locking=use_locking, name=name)


def py_func(
    func: Callable[..., Any],
    args: Any = (),
    kwargs: Any = None,
    output_types: Any = None,
    output_shapes: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """`tf.py_func` for nested arguments and results. The types and shapes may be functions of the arguments."""
    arguments = (tuple(args), kwargs or {})
    types, shapes = (spec(*args, **arguments[1]) if callable(spec) else spec for spec in (output_types, output_shapes))
    nest = tf.compat.v2.__internal__.nest

    def flat_func(*flat: Any) -> Any:
        positional, named = tf.nest.pack_sequence_as(arguments, flat)
        return nest.flatten_up_to(types, func(*positional, **named))

    results = tf.py_func(flat_func, tf.nest.flatten(arguments), tf.nest.flatten(types), stateful, name)
    if shapes is not None:
        for result, shape in zip(results, nest.flatten_up_to(types, shapes)):
            result.set_shape(shape)
    return tf.nest.pack_sequence_as(types, results)


def get_placeholders(graph: tf.Graph) -> list[tf.Tensor]:
    if not isinstance(graph, tf.Graph):
        raise TypeError(f"graph must be a Graph, not {type(graph).__name__}.")
    return [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]


def _ancestors(inputs_of: dict[str, list[str]], starts: list[str], stops: Any = ()) -> set[str]:
    found, pending = set(), list(starts)
    while pending:
        name = pending.pop()
        if name not in inputs_of:
            raise ValueError(f"The graph has no node {name!r}.")
        if name not in found and name not in stops:
            found.add(name)
            pending += inputs_of[name]
    return found


def fuse_op(
    graph_def: tf.GraphDef,
    input_nodes: list[str],
    output_nodes: list[str],
    output_dtypes: Any,
    output_quantized: bool,
    op_name: str,
    op_type: str,
) -> tf.GraphDef:
    """A copy of the graph in which one node stands for everything between `input_nodes` and `output_nodes`."""
    if not isinstance(graph_def, tf.GraphDef) or isinstance(input_nodes, str) or isinstance(output_nodes, str):
        raise TypeError("fuse_op takes a GraphDef and two lists of node names.")
    inputs_of = {node.name: [name.lstrip("^").partition(":")[0] for name in node.input] for node in graph_def.node}
    before, between = _ancestors(inputs_of, input_nodes), _ancestors(inputs_of, output_nodes, input_nodes)
    if before & between:
        raise TypeError(f"The fused nodes also need {sorted(before & between)}, which are not among input_nodes.")
    fused = tf.GraphDef(library=graph_def.library, versions=graph_def.versions)
    fused.node.extend(node for node in graph_def.node if node.name in before)
    replacement = fused.node.add(name=op_name, op=op_type, input=input_nodes)
    replacement.attr["_output_types"].list.type[:] = output_dtypes
    replacement.attr["_output_quantized"].b = output_quantized
    originals = {node.name: node for node in graph_def.node}
    for index, name in enumerate(output_nodes):
        if len(originals[name].input) != 1:
            raise ValueError(f"The output node {name!r} must have exactly one input.")
        fused.node.append(originals[name])
        fused.node[-1].input[0] = f"{op_name}:{index}" if index else op_name
    fused.node.extend(node for node in graph_def.node if node.name not in before | between)
    return fused


def load_linear_multiclass_bias_initializer(
    ckpt_path: str,
    bias_tensor_name: str,
    new_class_vocab_size: int,
    old_class_vocab_file: str,
    new_class_vocab_file: str,
    num_class_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Any:
    """An initializer that loads a [classes, 1] bias from a checkpoint, following a changed vocabulary."""
    return checkpoint_ops._load_and_remap_matrix_initializer(
        *(ckpt_path, bias_tensor_name, new_class_vocab_size, 1),
        old_row_vocab_file=old_class_vocab_file,
        new_row_vocab_file=new_class_vocab_file,
        num_row_oov_buckets=num_class_oov_buckets,
        initializer=initializer,
        max_rows_in_memory=max_rows_in_memory,
    )


def load_variable_slot_initializer(
    ckpt_path: str,
    old_tensor_name: str,
    primary_partition_info: Any,
    new_row_vocab_size: int,
    new_col_vocab_size: int,
    old_row_vocab_file: str | None = None,
    new_row_vocab_file: str | None = None,
    old_col_vocab_file: str | None = None,
    new_col_vocab_file: str | None = None,
    num_row_oov_buckets: int = 0,
    num_col_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Any:
    """An initializer that loads an optimizer's slot as the same part of the matrix that its variable is."""
    files = (old_row_vocab_file, new_row_vocab_file, old_col_vocab_file, new_col_vocab_file)
    load = checkpoint_ops._load_and_remap_matrix_initializer(
        *(ckpt_path, old_tensor_name, new_row_vocab_size, new_col_vocab_size, -1, *files),
        *(num_row_oov_buckets, num_col_oov_buckets, initializer, max_rows_in_memory),
    )
    return lambda shape, dtype=tf.float32, partition_info=None: load(shape, dtype, primary_partition_info)


def load_checkpoint(filepattern: Any) -> Any:
    """A reader for a checkpoint, or for a folder's newest."""
    return tf.train.load_checkpoint(filepattern)
