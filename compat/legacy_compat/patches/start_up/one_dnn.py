"""TensorFlow turns oneDNN's kernels on only for some processors, though convolutions gain on any with AVX2."""

import contextlib
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from legacy_compat import hooks


def _gains() -> bool:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return False
    try:
        with Path("/proc/cpuinfo").open() as lines:
            return "avx2" in next((line for line in lines if line.startswith("flags")), "").split()
    except OSError:
        return False


@contextlib.contextmanager
def _chosen() -> Iterator[None]:
    """As late as this, so that a script's own choice comes first."""
    if _gains():
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    yield


def apply() -> None:
    hooks.around_import("tensorflow", _chosen)
