"""Shortens TensorFlow's error messages."""

_FRAMING = ("Graph execution error", "Detected at", "Node:", "Original stack trace", "===", "external/", "tensorflow/")


def root_cause(error: BaseException) -> str:
    """The message without the stack trace of where the op was made, under which TensorFlow buries the cause."""
    lines = str(getattr(error, "message", error)).splitlines()
    kept = [line for line in lines if line.strip() and not line.startswith((" ", "\t", *_FRAMING))]
    return " ".join(dict.fromkeys(kept or map(str.strip, lines)))
