"""Gives a session's settings to the eager context, which would otherwise make the devices first, with its defaults."""

import functools

import tensorflow.compat.v1 as tf
from tensorflow.python.eager import context

from legacy_train._log import log


def configure(session_config: tf.ConfigProto | None) -> None:
    """Whoever makes a device first fixes its threads, its memory and its id, for the whole process.

    Tracing a `Dataset.map` or building a sharded Saver starts the eager context, so call this before building a graph.
    """
    wanted = _device_settings(session_config or tf.ConfigProto())
    eager = context.context()
    if not wanted.ByteSize() or eager._config is not None:
        return
    if eager._initialized:
        if wanted.HasField("gpu_options") and tf.config.list_physical_devices("GPU"):
            _warn_too_late()
        return
    eager._config = wanted
    if eager._physical_devices is not None:
        eager._import_config()


def _device_settings(config: tf.ConfigProto) -> tf.ConfigProto:
    settings = tf.ConfigProto(
        intra_op_parallelism_threads=config.intra_op_parallelism_threads,
        inter_op_parallelism_threads=config.inter_op_parallelism_threads,
    )
    if config.gpu_options.ByteSize():
        settings.gpu_options.CopyFrom(config.gpu_options)
    return settings


@functools.cache
def _warn_too_late() -> None:
    log.warning(
        "TensorFlow had set up the GPUs before it saw session_config, so its gpu_options may not apply. "
        "Set CUDA_VISIBLE_DEVICES or TF_FORCE_GPU_ALLOW_GROWTH=true instead."
    )
