"""This task's TensorFlow server, and whether another task's is up."""

import socket

import tensorflow.compat.v1 as tf

from legacy_train.cluster.tf_config import Task

# A server cannot be stopped, so later calls in the same process reuse it.
_started: dict[str, tf.train.Server] = {}


def is_listening(address: str) -> bool:
    host, _, port = address.rpartition(":")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), timeout=2) as connection:
            return connection.getsockname() != connection.getpeername()  # on loopback a socket can reach itself
    except (OSError, ValueError):
        return False


def ensure_started(task: Task, config: tf.ConfigProto, protocol: str | None) -> None:
    """Starts the task's server, unless this process has: through us, a strategy, or the script's own code."""
    if task.address in _started or is_listening(task.address):
        return
    server_config = tf.ConfigProto()
    server_config.CopyFrom(config)
    server_config.log_device_placement = False
    _started[task.address] = tf.train.Server(
        tf.train.ClusterSpec(task.cluster), task.kind, task.index, protocol, server_config
    )
