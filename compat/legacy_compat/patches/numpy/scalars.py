"""NumPy 1's scalars: their promotion by value, their plain `repr`, and one-element arrays in their place.

The promotion is compiled in, and only NumPy 2.0 and 2.1 still have it. `versions.numpy_warning` covers the rest.
NumPy keeps both settings for each thread, so they are made again in every thread that runs the project's code.
"""

import os
import threading
import warnings
from typing import Any

from legacy_compat import hooks


def apply(np: Any) -> None:
    if np.__version__.startswith("1."):
        return
    promotion = os.environ.get("NPY_PROMOTION_STATE", "legacy")
    set_promotion = vars(np).get("_set_promotion_state", lambda state: None)
    prepared = threading.local()

    def prepare_thread() -> None:
        if not hasattr(prepared, "done"):
            prepared.done = True
            set_promotion(promotion)
            np.set_printoptions(legacy="1.25")  # Projects write `str(a_list_of_scalars)` into files.

    def prepare_before(owner: type, name: str) -> None:
        todays = getattr(owner, name)

        def prepared_call(*args: Any) -> Any:
            prepare_thread()
            return todays(*args)

        setattr(owner, name, prepared_call)

    prepare_thread()
    prepare_before(threading.Thread, "_bootstrap_inner")
    # TensorFlow's own threads enter Python here, for `py_func` and `from_generator`.
    hooks.after_import("tensorflow.python.ops.script_ops", lambda ops: prepare_before(ops.FuncRegistry, "__call__"))
    warnings.filterwarnings("ignore", "Conversion of an array with ndim > 0 to a scalar", DeprecationWarning)
