import collections

import pytest

from legacy_train.cluster import job_state
from legacy_train.cluster.tf_config import Task
from tests.clock import Clock


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(job_state, "time", Clock())
    monkeypatch.delenv("LEGACY_TRAIN_RUN_ID", raising=False)
    return job_state.time


@pytest.fixture
def new_process(tmp_path, monkeypatch, clock):
    """Gives a function that begins each training call of a newly started task."""

    def start():
        calls, first = collections.Counter(), {}

        def begin_call():
            monkeypatch.setattr(job_state, "_calls", calls)
            monkeypatch.setattr(job_state, "_at_first_call", first)
            return job_state.JobState(str(tmp_path), Task({"chief": ["127.0.0.1:0"]}, "chief"))

        return begin_call

    return start


def test_a_worker_sees_the_chief_begin_and_finish(new_process):
    chief, worker = new_process()(), new_process()()
    assert not (worker.is_running() or worker.is_over())
    chief.announce(finished=False)
    assert worker.is_running() and not worker.is_over()
    chief.announce(finished=True)
    assert worker.is_over() and not worker.is_running()


def test_an_earlier_jobs_end_counts_only_if_no_chief_comes(new_process, clock):
    new_process()().announce(finished=True)
    worker = new_process()()
    clock.sleep(599)
    assert not worker.is_over()
    clock.sleep(2)
    assert worker.is_over()


def test_a_run_id_tells_jobs_apart_at_once(new_process, clock, monkeypatch):
    monkeypatch.setenv("LEGACY_TRAIN_RUN_ID", "first")
    new_process()().announce(finished=True)
    assert new_process()().is_over()
    monkeypatch.setenv("LEGACY_TRAIN_RUN_ID", "second")
    worker = new_process()()
    clock.sleep(10**6)
    assert not worker.is_over()


def test_calls_are_counted_alike(new_process):
    chief, worker = new_process(), new_process()
    first = worker()
    chief().announce(finished=True)
    second = worker()
    assert first.is_over() and not second.is_over()
    chief().announce(finished=False)
    assert first.is_over() and not second.is_over()
