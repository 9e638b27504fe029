import contextlib
import signal

import pytest

from legacy_train.runtime import saves_under_way, watchdog
from tests.clock import Clock


class Job:
    """A signalled job whose main thread never comes back."""

    def __init__(self, monkeypatch, is_computing=False, is_ours=True):
        self.clock, self.events, self._is_ours = Clock(), [], is_ours
        self.start = self.clock.now
        monkeypatch.setattr(watchdog, "time", self.clock)
        self.clock.process_time = lambda: self.clock.now if is_computing else 0
        self.dog = watchdog.Watchdog(self, end=self.note)

    def note(self, event):
        self.events.append((event, self.clock.now - self.start))

    def ends_on(self, number):
        return self._is_ours

    def is_stopping(self):
        return False

    def save_stalled(self):
        self.note("save")


def test_a_step_that_waits_is_saved_and_left(monkeypatch):
    job = Job(monkeypatch)
    job.dog.on_signal(signal.SIGTERM)
    assert job.events == [("save", 12), (143, 12)]


@pytest.mark.parametrize("grace, seconds", [("", 27), ("110", 110), ("5", 5)])
def test_a_step_that_computes_gets_the_whole_grace(monkeypatch, grace, seconds):
    monkeypatch.setenv("LEGACY_TRAIN_GRACE_SECS", grace)
    job = Job(monkeypatch, is_computing=True)
    job.dog.on_signal(signal.SIGUSR1)
    assert job.events == [(138, seconds)]


def test_a_save_is_never_cut(monkeypatch):
    job = Job(monkeypatch)
    with contextlib.ExitStack() as save:
        save.enter_context(saves_under_way.marked())
        job.clock.on_sleep = lambda: job.clock.now > job.start + 500 and save.close()
        job.dog.on_signal(signal.SIGTERM)
    assert job.events == [(143, 505)]


def test_no_deadline_for_the_scripts_own_signal(monkeypatch):
    job = Job(monkeypatch, is_ours=False)
    job.dog.on_signal(signal.SIGTERM)
    assert job.events == []


def test_a_second_interrupt_ends_a_blocked_step(monkeypatch):
    job = Job(monkeypatch)
    job.dog.on_signal(signal.SIGINT)
    job.clock.sleep(3)
    job.dog.on_signal(signal.SIGINT)
    assert job.events == [(130, 4)]


def test_an_interrupt_that_was_answered_is_forgotten(monkeypatch):
    job = Job(monkeypatch)
    for _ in range(2):
        job.dog.on_signal(signal.SIGINT)
        job.clock.sleep(3)
        job.dog.note_interrupt_answered()
        job.clock.sleep(3)
    assert job.events == []
