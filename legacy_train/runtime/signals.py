"""Turns a scheduler's SIGTERM or SIGUSR1 into a save of the current step and an exit with 128 plus the signal."""

import contextlib
import inspect
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from legacy_train._log import log

NUMBERS = [getattr(signal, name) for name in ("SIGTERM", "SIGUSR1") if hasattr(signal, name)]
_STALLED_SECS = 12
_DEADLINE_SECS = 27  # schedulers commonly kill after 30

# The signal that awaits the end of the current step, if any. A list, since the loop tests it on each step.
pending: list[int] = []
_guard: "Guard | None" = None


class Guard:
    """The signal handlers of one `train` call."""

    def __init__(self) -> None:
        # Saves the step that the loop has reached, once there is a session.
        self._save: Callable[[], None] | None = None
        # In a synchronous cluster the loop agrees on a step with the other tasks, and then calls `exit`.
        self.is_negotiated = False
        # Set by a task that has seen the signal and keeps its own deadline.
        self.is_waiting = False
        self._is_urgent = True
        self._previous: dict[int, Any] = {}
        self._saving = threading.Lock()
        self.is_exiting = self._has_told_user = False

    @contextlib.contextmanager
    def urgency(self, is_urgent: bool) -> Iterator[None]:
        """While urgent there is no unsaved work, so a signal ends the process at once."""
        before, self._is_urgent = self._is_urgent, is_urgent
        try:
            if is_urgent and pending and self is _guard and not self.is_negotiated:
                self.exit(pending[0], save=False)
            yield
        finally:
            self._is_urgent = before

    @contextlib.contextmanager
    def protecting(self, save: Callable[[], None] | None) -> Iterator[None]:
        """Around the steps. A signal waits for the current one to end, and `save` is then called."""
        self._save = save
        with self.urgency(False):
            yield

    def negotiate(self, is_negotiated: bool) -> None:
        self.is_negotiated = is_negotiated

    def keep_own_deadline(self) -> None:
        self.is_waiting = True

    def _handle(self, number: int, frame: Any) -> None:
        if os.getpid() != self._pid:  # a forked child, which has no step to save
            signal.signal(number, self._previous[number])
            return signal.raise_signal(number)
        if self.is_exiting or pending:
            return
        if self._is_urgent and not self.is_negotiated:
            self.exit(number, save=False)
        pending.append(number)

    def exit(self, number: int, save: bool = True) -> NoReturn:
        self.is_exiting = True
        # It stays pending: Python drops an exception that a handler raises inside a finaliser.
        pending[:] = [number]
        log.warning("Stopping on %s.", signal.Signals(number).name)
        try:
            if save and self._save:
                with self._saving:
                    self._save()
        finally:
            previous = self._previous.get(number)
            if callable(previous) and not self._has_told_user:
                self._has_told_user = True
                with contextlib.suppress(SystemExit):
                    previous(number, inspect.currentframe())
        raise SystemExit(128 + number)

    def _watch(self, wakeups: socket.socket) -> None:
        """Python runs no handler while a step blocks the main thread, so this thread keeps the deadline."""
        with wakeups:  # open to the end, since a scheduler may signal twice
            while received := wakeups.recv(1):
                if received[0] in self._previous:
                    self._keep_deadline(received[0])

    def _keep_deadline(self, number: int) -> NoReturn:
        deadline = time.monotonic() + _DEADLINE_SECS
        time.sleep(_STALLED_SECS - 2)
        cpu_secs = time.process_time()
        time.sleep(2)
        # A step that computes may be halfway through its updates. One that only waits for input is not.
        if not (self.is_exiting or self.is_waiting) and time.process_time() - cpu_secs < 0.1:
            log.warning("The current step is waiting and may never end. Stopping without it.")
            saver = threading.Thread(target=self._save_stalled, daemon=True)
            saver.start()
            saver.join(deadline - time.monotonic())
        else:
            time.sleep(deadline - time.monotonic())
            log.warning("Could not stop cleanly within %d seconds of the signal.", _DEADLINE_SECS)
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        os._exit(128 + number)

    def _save_stalled(self) -> None:
        if self._save and not self._is_urgent and not self.is_negotiated:
            self._saving.acquire()  # never released: the main thread must not start a second save
            self._save()

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        self._pid = os.getpid()
        for number in NUMBERS:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                self._previous[number] = signal.signal(number, self._handle)
        wakeups, waker = socket.socketpair()
        waker.setblocking(False)
        old_waker = signal.set_wakeup_fd(waker.fileno(), warn_on_full_buffer=False)
        if old_waker != -1:  # an event loop owns it
            signal.set_wakeup_fd(old_waker)
        _wakers.append(waker)
        threading.Thread(target=self._watch, args=(wakeups,), name="legacy-train-signals", daemon=True).start()
        try:
            yield
        finally:
            if old_waker == -1:
                signal.set_wakeup_fd(-1)
            _wakers.remove(waker)
            waker.close()
            for number, handler in self._previous.items():
                if signal.getsignal(number) == self._handle:
                    signal.signal(number, signal.SIG_IGN if self.is_exiting else handler)


_wakers: list[socket.socket] = []


def _detach_child() -> None:
    """A signal to a forked child, such as a pool ending its workers, must not wake the parent's watchdog."""
    if _wakers:
        with contextlib.suppress(ValueError):
            signal.set_wakeup_fd(-1)
        for waker in _wakers:
            waker.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_detach_child)


@contextlib.contextmanager
def guarded() -> Iterator[Guard]:
    """Installs the handlers. In another thread, or inside another guard, the guard is inert."""
    global _guard
    guard = Guard()
    if _guard is not None or threading.current_thread() is not threading.main_thread():
        yield guard
        return
    _guard = guard
    try:
        with guard.installed():
            yield guard
            if pending:
                guard.exit(pending[0], save=False)
    finally:
        _guard = None
        pending.clear()


def exit_if_signalled() -> None:
    if pending and _guard and not _guard.is_negotiated and threading.current_thread() is threading.main_thread():
        _guard.exit(pending[0])
