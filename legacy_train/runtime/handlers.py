"""Installs signal handlers beside the script's, and leaves all as it found them."""

import ctypes
import signal
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

Handler = Callable[[int, FrameType | None], Any]
# Python's `getsignal` does not see a handler that C code installed, as `faulthandler.register` does.
_get_native = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_set_native = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(("PyOS_setsig", ctypes.pythonapi))


class Handlers:
    def __init__(self, ours: Handler) -> None:
        self._ours = ours
        self._previous: dict[int, Any] = {}
        self._native: dict[int, int | None] = {}

    def install(self, numbers: Iterable[int]) -> None:
        """Passes over a signal that is ignored, or that C code handles."""
        for number in numbers:
            previous = signal.getsignal(number)
            native = _get_native(number)
            if previous in (signal.SIG_IGN, None) or (previous == signal.SIG_DFL and native):
                continue
            signal.signal(number, self._ours)
            if callable(previous) and _get_native(number) != native:
                signal.signal(number, previous)
                _set_native(number, native)
            else:
                self._previous[number] = previous
                self._native[number] = _get_native(number)

    def restore(self) -> None:
        """A handler that the script installed in the meantime stays."""
        for number, previous in self._previous.items():
            if self.is_ours(number):
                signal.signal(number, previous)

    def is_ours(self, number: int) -> bool:
        """Whether the signal still comes to us."""
        is_installed = number in self._previous and signal.getsignal(number) == self._ours
        return is_installed and _get_native(number) == self._native[number]

    def script_decides(self, number: int) -> bool:
        """Whether the script had a handler of its own."""
        previous = self._previous.get(number)
        return callable(previous) and previous is not signal.default_int_handler

    def pass_on(self, number: int, frame: FrameType | None) -> None:
        """Does what would have happened without us."""
        previous = self._previous[number]
        if callable(previous):
            previous(number, frame)
        else:
            signal.signal(number, previous)
            signal.raise_signal(number)
