"""TensorFlow's own threads flush denormal numbers to zero. A step in the calling thread must do the same."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
# The constructor and the destructor of TensorFlow's C++ class for this, in either of the namespaces that it has had.
_SYMBOLS = [
    (f"_ZN{space}4port19ScopedFlushDenormalC1Ev", f"_ZN{space}4port31ScopedRestoreFlushDenormalStateD1Ev")
    for space in ("3tsl", "10tensorflow")
]


@functools.cache
def _switches() -> tuple[Any, Any] | None:
    from tensorflow.python.client import _pywrap_tf_session

    library = ctypes.PyDLL(_pywrap_tf_session.__file__)
    for flush, restore in _SYMBOLS:
        if hasattr(library, flush) and hasattr(library, restore):
            return library[flush], library[restore]
    return None


def can_flush() -> bool:
    try:
        return _switches() is not None
    except (ImportError, OSError):
        return False


def flushing(call: Callable[..., T]) -> Callable[..., T]:
    """`call`, with denormals flushed while it runs. Only one thread at a time may use the result."""
    switches = _switches()
    assert switches, "Ask can_flush first."
    flush, restore = switches
    earlier_state = ctypes.byref(ctypes.create_string_buffer(64))

    def flushed(*args: Any) -> T:
        flush(earlier_state)
        try:
            return call(*args)
        finally:
            restore(earlier_state)

    return flushed
