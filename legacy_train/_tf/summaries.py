"""The insides of summary writers."""

from typing import Any

import tensorflow.compat.v1 as tf


def has_shared_writer(folder: str) -> bool:
    return folder in tf.summary.FileWriterCache._cache


def forget_shared_writer(folder: str) -> None:
    del tf.summary.FileWriterCache._cache[folder]


def write_plugin_assets(writer: tf.summary.FileWriter, graph: tf.Graph) -> None:
    writer._write_plugin_assets(graph)


def v2_ops() -> Any:
    """The module behind `tf.contrib.summary`."""
    from tensorflow.python.ops import summary_ops_v2

    return summary_ops_v2
