"""Puts TensorFlow's errors in plain words."""

import contextlib
from collections.abc import Iterator

import tensorflow.compat.v1 as tf

LOST_PEER = (tf.errors.AbortedError, tf.errors.UnavailableError)
_FRAMING = ("Graph execution error", "Detected at", "Node:", "Original stack trace", "===", "external/", "tensorflow/")


@contextlib.contextmanager
def writing(what: str) -> Iterator[None]:
    """Names a write that fails. A full disk can raise OutOfRangeError, which would pass for the end of the input."""
    try:
        yield
    except LOST_PEER:
        raise
    except tf.errors.OpError as error:
        kind = tf.errors.ResourceExhaustedError if isinstance(error, tf.errors.OutOfRangeError) else type(error)
        raise kind(error.node_def, None, f"Could not {what}: {root_cause(error)}") from None


def root_cause(error: BaseException) -> str:
    """The message without the stack trace of where the op was made, under which TensorFlow buries the cause."""
    lines = str(getattr(error, "message", error)).splitlines()
    kept = [line for line in lines if line.strip() and not line.startswith((" ", "\t", *_FRAMING))]
    return " ".join(dict.fromkeys(kept or map(str.strip, lines)))
