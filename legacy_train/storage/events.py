"""Writes TensorBoard event files."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from google.protobuf.message import DecodeError

from legacy_train._log import log
from legacy_train._tf import summaries
from legacy_train.storage import files
from legacy_train.storage.layout import EVENTS_PREFIX


def writer_for(folder: str) -> tf.summary.FileWriter:
    """The writer that users' hooks share. Call it in graph mode."""
    is_new = not summaries.has_shared_writer(folder)
    writer = tf.summary.FileWriterCache.get(folder)
    if not is_new and not any(name.startswith(EVENTS_PREFIX) for name in files.names_in(folder)):
        # The folder was deleted since the writer opened its file.
        summaries.forget_shared_writer(folder)
        writer = tf.summary.FileWriterCache.get(folder)
    writer.reopen()
    return writer


def scalar(tag: str, value: float) -> tf.Summary:
    return tf.Summary(value=[tf.Summary.Value(tag=tag, simple_value=value)])


def write_evaluation(folder: str, results: Mapping[str, Any], checkpoint: str | None) -> None:
    step = int(results[tf.GraphKeys.GLOBAL_STEP])
    summary = tf.Summary()
    for name, value in results.items():
        if name != tf.GraphKeys.GLOBAL_STEP and value is not None:
            _add_result(summary, name, value)
    writer = writer_for(folder)
    writer.add_summary(summary, step)
    if checkpoint:
        text = tf.Summary()
        entry = text.value.add(tag="checkpoint_path", tensor=tf.make_tensor_proto(os.fspath(checkpoint)))
        entry.metadata.plugin_data.plugin_name = "text"
        writer.add_summary(text, step)
    writer.flush()


def _add_result(summary: tf.Summary, name: str, value: Any) -> None:
    if isinstance(value, np.ndarray):
        summary.value.add(tag=name, node_name=name, tensor=tf.make_tensor_proto(value))
    elif isinstance(value, (int, float, np.integer, np.floating)):
        summary.value.add(tag=name, simple_value=float(value))
    elif isinstance(value, bytes):
        try:
            inner = tf.Summary.FromString(value)
        except DecodeError:
            return log.warning("The metric %r is not written for TensorBoard: its bytes are not a Summary.", name)
        for index, entry in enumerate(inner.value):
            entry.tag = f"{name}/{index}"
        summary.value.extend(inner.value)
    else:
        log.warning("The metric %r is not written for TensorBoard: it is a %s.", name, type(value).__name__)
