"""Which releases are emulated, and which can do the emulating."""

import re

EMULATED = {1: "1.15.5", 2: "2.15.1"}
EMULATED_KERAS = {1: "2.2.4-tf", 2: "2.15.0"}
OLDEST = (2, 16)
_TENSORFLOW_DISTRIBUTIONS = ("tensorflow", "tensorflow-cpu", "tensorflow-intel", "tensorflow-aarch64", "tf-nightly")


def _installed(*distributions: str) -> str | None:
    from importlib import metadata

    for distribution in distributions:
        try:
            return metadata.version(distribution)
        except metadata.PackageNotFoundError:
            continue
    return None


def _series(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def check() -> None:
    """Raises an ImportError, with the command that mends it, unless TensorFlow and tf-keras are a supported pair."""
    tensorflow = _installed(*_TENSORFLOW_DISTRIBUTIONS)
    if tensorflow is None:
        return  # A build from source has no metadata to judge by.
    if _series(tensorflow) < OLDEST:
        raise ImportError(
            f"legacy-train needs TensorFlow 2.16 or later, and {tensorflow} is installed. "
            'Run: pip install --upgrade "tensorflow>=2.16" "tf-keras>=2.16"'
        )
    keras = _installed("tf-keras", "tf-keras-nightly")
    if keras is None or _series(keras) != _series(tensorflow):
        series = ".".join(map(str, _series(tensorflow)))
        raise ImportError(
            f"TensorFlow {tensorflow} needs tf-keras {series}, and {keras or 'none'} is installed. "
            f'Run: pip install "tf-keras=={series}.*"'
        )
