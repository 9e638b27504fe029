"""Installs the layer when Python starts, then runs the `sitecustomize` that this one hides.

Any interpreter that a child process starts runs this file, so it is valid Python 2 as well.
"""

import os
import sys


def _start():
    # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    mode = os.environ.get("LEGACY_TRAIN_TF")
    if mode in ("1", "2") and sys.version_info[:2] >= (3, 10):
        try:
            import legacy_compat
        except ImportError:
            pass  # Another environment's interpreter keeps its own TensorFlow.
        else:
            legacy_compat.install(tf=int(mode), python=os.environ.get("LEGACY_TRAIN_PYTHON") or None)

    this_module = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this_module)


if __name__ == "sitecustomize":
    _start()
