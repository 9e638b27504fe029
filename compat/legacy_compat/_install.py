"""The one call that changes the process."""

import os
import sys
from types import ModuleType

from legacy_compat import children, hooks

_mode: int | None = None


def installed_mode() -> int | None:
    """The release that `install` chose, 1 or 2, or None before it is called."""
    return _mode


def install(tf: int = 1) -> None:
    """Makes `import tensorflow` give the surface of 1.15 (`tf=1`) or 2.15 (`tf=2`), here and in child processes.

    TensorFlow is not imported: it is changed when the program imports it, or now if it already has.
    A second call with the same mode does nothing.

        import legacy_compat
        legacy_compat.install()
        import tensorflow as tf
        tf.contrib.layers.fully_connected(tf.placeholder(tf.float32, [None, 3]), 2)

    Raises:
        ValueError: `tf` is neither 1 nor 2.
        RuntimeError: the other mode is installed.
    """
    global _mode
    if type(tf) is not int or tf not in (1, 2):
        raise ValueError(f"tf must be 1 (TensorFlow 1.15's surface) or 2 (2.15's), not {tf!r}.")
    if _mode == tf:
        return
    if _mode is not None:
        raise RuntimeError(
            f"This process already has the tf={_mode} surface, which cannot change to tf={tf}. "
            f"Start it with `legacy-train run --tf {tf}`, or call install(tf={tf}) first."
        )
    from legacy_compat import finder, patches, versions

    if "tensorflow" in sys.modules:
        versions.check()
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
