"""Ends a signalled process that cannot end by itself. Python runs no handler while a step blocks the main thread."""

import contextlib
import math
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Protocol

from legacy_train._guards import grace_secs
from legacy_train._log import log
from legacy_train.runtime import saves_under_way

_STALLED_SECS = 12
_IDLE_SECS = 2
_IDLE_CPU_SECS = 0.1
_SECS_AFTER_A_SAVE = 5
_wakers: list[socket.socket] = []


class Watched(Protocol):
    def ends_on(self, number: int) -> bool:
        """Whether this signal is for us to end the process on."""

    def is_stopping(self) -> bool:
        """Whether the main thread has seen the signal and is acting on it."""

    def save_stalled(self) -> None:
        """Saves from another thread, while the main one waits in a step."""


def _end_process(status: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    os._exit(status)


class Watchdog:
    def __init__(self, job: Watched, end: Callable[[int], None] = _end_process) -> None:
        self._job = job
        self._end = end
        self._grace_secs = grace_secs()
        self._interrupted_at = -math.inf
        self._answered_at = -math.inf

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        wakeups, waker = socket.socketpair()
        waker.setblocking(False)
        old_waker = signal.set_wakeup_fd(waker.fileno(), warn_on_full_buffer=False)
        if old_waker != -1:  # an event loop owns it
            signal.set_wakeup_fd(old_waker)
        _wakers.append(waker)
        threading.Thread(target=self._listen, args=(wakeups,), name="legacy-train-signals", daemon=True).start()
        try:
            yield
        finally:
            if old_waker == -1 and (current := signal.set_wakeup_fd(-1)) != waker.fileno():
                signal.set_wakeup_fd(current)  # the script has set its own meanwhile
            _wakers.remove(waker)
            waker.close()

    def note_interrupt_answered(self) -> None:
        self._answered_at = time.monotonic()

    def _listen(self, wakeups: socket.socket) -> None:
        with wakeups:  # open to the end, since a scheduler may signal twice
            while received := wakeups.recv(1):
                self.on_signal(received[0])

    def on_signal(self, number: int) -> None:
        if not self._job.ends_on(number):
            return
        if number == signal.SIGINT:
            self._on_interrupt()
        else:
            self._keep_deadline(number)

    def _on_interrupt(self) -> None:
        """A second Ctrl-C ends the process, unless that would cost the user a notebook's or a prompt's state."""
        # The main thread may answer a moment before this one hears of the signal.
        is_second = self._answered_at < self._interrupted_at - 0.1
        self._interrupted_at = time.monotonic()
        if is_second and "ipykernel" not in sys.modules and not hasattr(sys, "ps1"):
            time.sleep(1)
            if self._answered_at < self._interrupted_at - 0.1:
                self._end(128 + signal.SIGINT)

    def _keep_deadline(self, number: int) -> None:
        deadline = time.monotonic() + self._grace_secs
        time.sleep(max(0, min(_STALLED_SECS, self._grace_secs) - _IDLE_SECS))
        cpu_secs = time.process_time()
        time.sleep(_IDLE_SECS)
        # A step that computes may be halfway through its updates. One that only waits for input is not.
        is_idle = time.process_time() - cpu_secs < _IDLE_CPU_SECS
        if is_idle and not (self._job.is_stopping() or saves_under_way.in_any_thread()):
            log.warning("The current step is waiting and may never end. Stopping without it.")
            try:
                self._job.save_stalled()
            finally:
                self._end(128 + number)
            return
        while time.monotonic() < deadline:
            time.sleep(0.5)
            if saves_under_way.in_any_thread():
                deadline = max(deadline, time.monotonic() + _SECS_AFTER_A_SAVE)
        log.warning("Could not stop cleanly within %d seconds of the signal.", self._grace_secs)
        self._end(128 + number)


def _detach_child() -> None:
    """A signal to a forked child, such as a pool ending its workers, must not wake the parent's watchdog."""
    if _wakers:
        with contextlib.suppress(ValueError):
            signal.set_wakeup_fd(-1)
        for waker in _wakers:
            waker.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_detach_child)
