"""The one call that changes the process."""

import os
import sys
from types import ModuleType

from legacy_compat import children, hooks

_mode: int | None = None
_python: str | None = None


def installed_mode() -> int | None:
    """The release that `install` chose, 1 or 2, or None before it is called."""
    return _mode


def install(tf: int = 1, *, python: str | None = None, allow_pickle: bool = False) -> None:
    """Makes `import tensorflow` give the surface of 1.15 (`tf=1`) or 2.15 (`tf=2`), here and in child processes.

    TensorFlow is not imported: it is changed when the program imports it, or now if it already has.
    A second call with the same mode does nothing.

        import legacy_compat
        legacy_compat.install()
        import tensorflow as tf
        tf.contrib.layers.fully_connected(tf.placeholder(tf.float32, [None, 3]), 2)

    Args:
        tf: the release to emulate.
        python: "2" or "3.6", to run the project's files that are imported from now on as that Python did.
        allow_pickle: lets the project's `np.load` read pickles, as it once did. A pickle can run code.

    Raises:
        ValueError: `tf` or `python` is none of those.
        RuntimeError: another mode or Python is installed.
        ImportError: `python="2"` needs a package that is not installed.
    """
    if python is not None and python not in children.OLD_PYTHONS:
        raise ValueError(f'python must be "2" or "3.6", not {python!r}.')
    if type(tf) is not int or tf not in (1, 2):
        raise ValueError(f"tf must be 1 (TensorFlow 1.15's surface) or 2 (2.15's), not {tf!r}.")
    if _mode not in (None, tf):
        raise RuntimeError(
            f"This process already has the tf={_mode} surface, which cannot change to tf={tf}. "
            f"Start it with `legacy-train run --tf {tf}`, or call install(tf={tf}) first."
        )
    if python is not None:
        _install_python(python)
    if _mode is None:
        _install_tensorflow(tf)
    os.environ.update(children.environment(tf, python, allow_pickle))


def _install_python(python: str) -> None:
    global _python
    from legacy_compat.old_python import loading

    if _python not in (None, python):
        raise RuntimeError(f"This process already runs the project as Python {_python}, not {python}.")
    if _python is None:
        loading.check(python)
        loading.install(python)
        _python = python


def _install_tensorflow(tf: int) -> None:
    global _mode
    from legacy_compat import finder, patches, versions

    if "tensorflow" in sys.modules:
        versions.check()
    # A child process has the variable, and its parent has given the warning.
    warning = children.MODE_VARIABLE not in os.environ and versions.numpy_warning()
    if warning:
        print(f"legacy-train: {warning}", file=sys.stderr)
    _mode = tf
    os.environ.update(children.environment(tf))
    old_names = finder.OldNameFinder(tf)
    sys.meta_path.insert(0, old_names)
    patches.apply_to_python()

    def on_tensorflow(tensorflow: ModuleType) -> None:
        from legacy_compat import surface

        surface.activate(tensorflow, old_names, tf)
        patches.apply_to_tensorflow(tf)

    hooks.after_import("tensorflow", on_tensorflow)
