"""The environment that carries the layer into another Python process."""

import os

MODE_VARIABLE = "LEGACY_TRAIN_TF"
PYTHON_VARIABLE = "LEGACY_TRAIN_PYTHON"
PICKLE_VARIABLE = "LEGACY_TRAIN_ALLOW_PICKLE"
VERBOSE_VARIABLE = "LEGACY_TRAIN_VERBOSE"
OLD_PYTHONS = ("2", "3.6")
_BOOT_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_boot")


def environment(tf: int, python: str | None = None, allow_pickle: bool = False) -> dict[str, str]:
    """The variables to add to this process's own, so that a Python started with them installs the layer."""
    current = os.environ.get("PYTHONPATH")
    others = [entry for entry in current.split(os.pathsep) if entry != _BOOT_FOLDER] if current else []
    return {
        MODE_VARIABLE: str(tf),
        "PYTHONPATH": os.pathsep.join([_BOOT_FOLDER, *others]),
        "TF_USE_LEGACY_KERAS": "1",
        **({PYTHON_VARIABLE: python} if python else {}),
        **({PICKLE_VARIABLE: "1"} if allow_pickle else {}),
    }
