"""Turns the checkpoint of a canned estimator of version 1 into one from which version 2 trains on."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import tensorflow.compat.v1 as tf
from google.protobuf import text_format
from tensorflow.python.framework import op_def_registry

_PARTS = {"dnn": ("dnn",), "linear": ("linear",), "combined": ("dnn", "linear")}


class _Optimizer(NamedTuple):
    name: str  # Keras's
    slots: str  # Keras's names, in the order in which version 1 numbered them
    inputs: dict[str, str]  # Keras's name for a setting -> the op's input that holds it
    zeros: str = "decay"  # settings that version 1 lacked


_RATE = {"learning_rate": "lr"}
_RMS = {**_RATE, "rho": "rho", "momentum": "momentum"}
_FTRL = {
    **_RATE,
    "learning_rate_power": "lr_power",
    "l1_regularization_strength": "l1",
    "l2_regularization_strength": "l2",
}
_OPTIMIZERS = {
    "Adagrad": _Optimizer("Adagrad", "accumulator", _RATE),
    "Adam": _Optimizer("Adam", "m v", {**_RATE, "beta_1": "beta1", "beta_2": "beta2"}),
    "Ftrl": _Optimizer("Ftrl", "accumulator linear", _FTRL, "decay beta"),
    "RMSProp": _Optimizer("RMSprop", "rms momentum", _RMS),
    "CenteredRMSProp": _Optimizer("RMSprop", "rms mg momentum", _RMS),
    "GradientDescent": _Optimizer("SGD", "", {"learning_rate": "alpha"}, "decay momentum"),
}
_UPDATE = re.compile(r"(?:Resource)?Apply(\w+?)(?:V2)?")
# What stands between a weight's name and its slot's is the end of the name of the weight's part.
_SLOT = re.compile(r"(.+?)(?:/(?:part|t)_\d+)?/(?:Adagrad|Adam|Ftrl|RMSProp)(?:_(\d))?")


def _stored_values(checkpoint: str, graph: tf.GraphDef) -> Iterator[tuple[str, Any]]:
    """The parts of a slot may each have a name of their own, so the graph's saver is asked which slices there are."""
    nodes = {node.name: node for node in graph.node}
    saved = {
        (name, spec, dtype)
        for node in graph.node
        if node.op == "SaveV2"
        for name, spec, dtype in zip(
            *(tf.make_ndarray(nodes[one].attr["value"].tensor) for one in node.input[1:3]),
            node.attr["dtypes"].list.type,
        )
    }
    if not saved:
        raise ValueError("source_graph has no saver. Pass the graph.pbtxt of the estimator's folder.")
    names, specs, dtypes = zip(*sorted(saved))
    with tf.Graph().as_default(), tf.Session() as session:
        values = session.run(
            tf.raw_ops.RestoreV2(prefix=checkpoint, tensor_names=names, shape_and_slices=specs, dtypes=dtypes)
        )
    for name, spec, value in zip(names, specs, values):
        whole = value
        if spec:
            *shape, extents = spec.decode().split()
            whole = np.zeros(list(map(int, shape)), value.dtype)
            starts = [0 if extent == "-" else int(extent.partition(",")[0]) for extent in extents.split(":")]
            whole[tuple(slice(start, start + size) for start, size in zip(starts, value.shape))] = value
        yield name.decode(), whole


def _update_of(part: str, graph: tf.GraphDef) -> tuple[_Optimizer, tf.NodeDef] | None:
    for node in graph.node:
        if (found := _UPDATE.fullmatch(node.op)) and node.input[0].startswith(f"{part}/"):
            if found[1] not in _OPTIMIZERS:
                raise ValueError(
                    f"The optimizer {found[1]} cannot be converted. Give the new estimator the old folder as "
                    "warm_start_from, which takes the weights alone."
                )
            return _OPTIMIZERS[found[1]], node
    return None


def _settings(optimizer: _Optimizer, update: tf.NodeDef, graph: tf.GraphDef) -> Iterator[tuple[str, Any]]:
    """A rate that follows a schedule is left out, as version 2 stores none for a schedule either."""
    inputs = dict(zip((one.name for one in op_def_registry.get(update.op).input_arg), update.input))
    for name, source in optimizer.inputs.items():
        node, _, output = inputs[source].partition(":")
        needed = tf.graph_util.extract_sub_graph(graph, [node])
        if not any(op_def_registry.get(one.op).is_stateful for one in needed.node):
            with tf.Graph().as_default(), tf.Session() as session:
                yield name, np.float32(session.run(tf.import_graph_def(needed, None, [f"{node}:{output or 0}"]))[0])
    yield from ((name, np.float32(0)) for name in optimizer.zeros.split())


def _write(values: dict[str, Any], prefix: str) -> None:
    folder = os.path.dirname(prefix) or "."
    tf.io.gfile.makedirs(folder)
    with tf.Graph().as_default(), tf.Session() as session:
        feeds = {tf.placeholder(np.asarray(value).dtype): value for value in values.values()}
        whole = [""] * len(values)
        save = tf.raw_ops.SaveV2(prefix=prefix, tensor_names=list(values), shape_and_slices=whole, tensors=list(feeds))
        session.run(save, feeds)
    tf.train.update_checkpoint_state(folder, prefix)


def convert_checkpoint(estimator_type: str, source_checkpoint: str, source_graph: str, target_checkpoint: str) -> None:
    """`estimator_type` is "dnn", "linear" or "combined". The optimizers keep their settings and their state."""
    if estimator_type not in _PARTS:
        raise ValueError(f"estimator_type must be one of {', '.join(_PARTS)}, not {estimator_type!r}.")
    target = os.fspath(target_checkpoint)
    if tf.io.gfile.exists(f"{target}.index"):
        raise ValueError(f"{target} exists already, and is never overwritten. Name a new checkpoint.")
    with tf.io.gfile.GFile(os.fspath(source_graph), "rb") as file:
        graph = text_format.Parse(file.read(), tf.GraphDef())
    updates = {part: found for part in _PARTS["combined"] if (found := _update_of(part, graph))}
    if not updates or not updates.keys() <= set(_PARTS[estimator_type]):
        raise ValueError(f"{source_graph} is not the training graph of a {estimator_type!r} estimator of version 1.")

    values: dict[str, Any] = {}
    scopes: dict[str, str] = {}
    for part, (optimizer, update) in updates.items():
        scope = f"training/{optimizer.name}"
        scopes[part] = f"{scope}_1" if scope in scopes.values() else scope
        values |= {f"{scopes[part]}/{name}": value for name, value in _settings(optimizer, update, graph)}
    for name, value in _stored_values(os.fspath(source_checkpoint), graph):
        if slot := _SLOT.fullmatch(name):
            part = name.partition("/")[0]
            name = f"{scopes[part]}/{slot[1]}/{updates[part][0].slots.split()[int(slot[2] or 0)]}"
        if not re.search(r"beta[12]_power(_\d+)?$", name):  # Keras's Adam works these out from the step.
            values[name] = values[name] + value if name in values else value
    _write(values | {f"{scope}/iter": values["global_step"] for scope in scopes.values()}, target)
