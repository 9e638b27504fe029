"""This task's TensorFlow server, and whether another task's is up."""

import contextlib
import errno
import os
import socket
import stat

import tensorflow.compat.v1 as tf

from legacy_train.cluster.tf_config import Task

_GREETING_SECS = 10
# A server cannot be stopped, so later calls in the same process reuse it.
_started: dict[str, tf.train.Server] = {}


def _connect(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    return socket.create_connection((host.strip("[]"), int(port)), timeout=2)


def is_listening(address: str) -> bool:
    try:
        with _connect(address) as connection:
            return connection.getsockname() != connection.getpeername()  # on loopback a socket can reach itself
    except (OSError, ValueError):
        return False


def _listens_here(port: int) -> bool:
    """Whether one of this process's own sockets listens on the port."""
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):
            if stat.S_ISSOCK(os.fstat(int(name)).st_mode):
                with socket.socket(fileno=os.dup(int(name))) as own:
                    is_on_port = own.family in (socket.AF_INET, socket.AF_INET6) and own.getsockname()[1] == port
                    if is_on_port and own.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                        return True
    return False


def _speaks_grpc(address: str) -> bool:
    """A gRPC server speaks first, with an HTTP/2 frame of settings."""
    try:
        with _connect(address) as connection:
            connection.settimeout(_GREETING_SECS)
            return connection.recv(9)[3:4] == b"\x04"
    except OSError:
        return False


def ensure_started(task: Task, config: tf.ConfigProto, protocol: str | None) -> None:
    """Starts the task's server, unless this process has: through us, a strategy, or the script's own code."""
    if task.address in _started:
        return
    port = task.address.rpartition(":")[2]
    taken = (
        f"The port {port} of this task ({task.kind} {task.index}, at {task.address}) is in use, "
        "perhaps by another job. Give each job ports of its own in TF_CONFIG."
    )
    if port.isdecimal() and _listens_here(int(port)):
        if _speaks_grpc(task.address):
            return
        raise OSError(errno.EADDRINUSE, taken)
    server_config = tf.ConfigProto()
    server_config.CopyFrom(config)
    server_config.log_device_placement = False
    try:
        _started[task.address] = tf.train.Server(
            tf.train.ClusterSpec(task.cluster), task.kind, task.index, protocol, server_config
        )
    except tf.errors.UnknownError as error:  # all that TensorFlow says of a port that it cannot bind
        raise OSError(errno.EADDRINUSE, taken) from error
