"""TensorFlow Datasets refuses the version that `--tf 1` reports, though the TensorFlow beneath is one that it needs."""

from typing import Any


def apply(module: Any) -> None:
    if "MIN_TF_VERSION" in vars(module):  # Its place depends on the release.
        module.MIN_TF_VERSION = "1.15.0"
