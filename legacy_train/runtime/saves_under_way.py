"""Knows whether a save is under way in this process, so that nothing of ours cuts it."""

import contextlib
import os
import threading
from collections.abc import Iterator

from legacy_train._guards import BUSY_VARIABLE

_threads: list[int] = []


@contextlib.contextmanager
def marked() -> Iterator[None]:
    """Around a save, or a wait for another task's."""
    thread = threading.get_ident()
    _threads.append(thread)
    try:
        with holding_off_launcher():
            yield
    finally:
        _threads.remove(thread)


def in_any_thread() -> bool:
    return bool(_threads)


def in_other_threads() -> bool:
    return any(thread != threading.get_ident() for thread in _threads)


def in_this_thread() -> bool:
    return threading.get_ident() in _threads


@contextlib.contextmanager
def holding_off_launcher() -> Iterator[None]:
    """Under `legacy-train launch`, tells the launcher that this task must not be killed for being late."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(KeyError, OSError):
            file = stack.enter_context(open(os.environ[BUSY_VARIABLE], "rb"))
            import fcntl

            fcntl.flock(file, fcntl.LOCK_SH)
        yield
