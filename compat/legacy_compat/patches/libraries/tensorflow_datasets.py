"""TensorFlow Datasets refuses the version that `--tf 1` reports, though the TensorFlow beneath is one that it needs."""

from typing import Any


def apply(tf_compat: Any) -> None:
    tf_compat.MIN_TF_VERSION = "1.15.0"
