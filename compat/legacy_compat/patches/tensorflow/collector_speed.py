"""A dropped graph is freed by Python's full collection, which also walks all that importing TensorFlow has made.

Those objects live as long as the process, so the collector is told to pass over them.
"""

import atexit
import gc


def apply() -> None:
    gc.freeze()
    # The program's own older objects are among them, and a file that it left open is flushed only if collected.
    atexit.register(gc.unfreeze)
