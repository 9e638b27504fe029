"""A dropped graph is freed by Python's full collection, which also walks all that importing TensorFlow has made.

Those objects live as long as the process, so the collector is told to pass over them.
"""

import atexit
import gc


def _before_exit() -> None:
    # Python's own first collection at exit is done here instead, where it is cheap.
    gc.collect()
    gc.disable()
    # The program's older objects are frozen too, and a file that it left open is flushed only if collected.
    gc.unfreeze()


def apply() -> None:
    gc.freeze()
    atexit.register(_before_exit)
