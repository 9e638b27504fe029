"""How parameter servers and asynchronous workers know when to end."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import NoReturn

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train.cluster import servers
from legacy_train.cluster.job_state import JobState
from legacy_train.cluster.save_request import SaveRequest
from legacy_train.cluster.tf_config import PS, Task
from legacy_train.runtime import signals
from legacy_train.runtime.step_loop import StepLoop

POLL_SECS = 0.5
_WORKERS_GRACE_SECS = 20
# A job that is already at max_steps needs its servers only if the script goes on to a further call.
_PATIENCE_WHEN_REACHED_SECS = 45
_BLOCKED_SECS = 5


class JobOver(Exception):
    """The chief finished before this worker could join."""


def serve_parameters(task: Task, state: JobState, request: SaveRequest, has_reached_end: bool) -> NoReturn:
    """Serves until the job is over and the chief has gone, since its script may call `train` again. Then exits.

    On a signal it first waits for the chief, who needs the variables for a last checkpoint.
    It does not return: on the old releases it never did, so the rest of a script does not expect to run here.
    """
    chief, *workers = task.trainer_addresses
    patience = {"patience_secs": _PATIENCE_WHEN_REACHED_SECS} if has_reached_end else {}
    with (
        signals.guarded() as guard,
        guard.protecting(lambda: request.ask_and_wait(lambda: servers.is_listening(chief))),
    ):
        while not (state.is_over(**patience) and not state.is_running() and not servers.is_listening(chief)):
            time.sleep(POLL_SECS)
            signals.attend()
    _wait_until_gone(workers, _WORKERS_GRACE_SECS)
    log.info("The job is over, so this parameter server ends.")
    sys.exit(0)


def _wait_until_gone(addresses: list[str], most_secs: float) -> None:
    deadline = time.monotonic() + most_secs
    while time.monotonic() < deadline and any(map(servers.is_listening, addresses)):
        time.sleep(POLL_SECS)


def wait_for_servers(task: Task, timeout_secs: float, is_over: Callable[[], bool] = lambda: False) -> None:
    """Opening a session blocks for ever on a server that is down, and no signal or end of the job could stop it."""
    deadline, reported = time.monotonic() + timeout_secs, time.monotonic()
    while missing := [address for address in task.cluster.get(PS, ()) if not servers.is_listening(address)]:
        if is_over():
            raise JobOver
        if time.monotonic() > deadline:
            raise tf.errors.DeadlineExceededError(None, None, f"No parameter server came up at {', '.join(missing)}.")
        if time.monotonic() > reported + 30:
            reported = time.monotonic()
            log.warning("Still waiting for the parameter server at %s.", ", ".join(missing))
        signals.attend()
        time.sleep(POLL_SECS)


def join_chief(task: Task, state: JobState, timeout_secs: float, try_join: Callable[[], tf.Session]) -> tf.Session:
    """Waits until the chief has prepared the variables."""
    deadline = time.monotonic() + timeout_secs
    while not state.is_over():
        wait_for_servers(task, deadline - time.monotonic(), state.is_over)
        try:
            return try_join()
        except tf.errors.DeadlineExceededError:
            if time.monotonic() > deadline:
                raise
        signals.attend()
        time.sleep(POLL_SECS)
    raise JobOver


@contextlib.contextmanager
def ending_with_chief(loop: StepLoop, state: JobState) -> Iterator[None]:
    """Stops a worker when the chief has finished: nothing that it trained from then on would be saved."""
    has_left, was_cut = threading.Event(), threading.Event()

    def watch() -> None:
        while not has_left.wait(2 * POLL_SECS):
            if state.is_over():
                loop.request_stop()
                # Under SyncReplicasOptimizer it waits in a step for a token that will not come.
                if not has_left.wait(_BLOCKED_SECS) and loop.is_stepping and (session := loop.session):
                    was_cut.set()
                    session.close()
                    return

    threading.Thread(target=watch, name="legacy-train-job-state", daemon=True).start()
    try:
        yield
    except JobOver:
        log.info("The job is over, so this worker ends.")
    except (tf.errors.OpError, RuntimeError):
        if not was_cut.is_set():
            raise
    finally:
        has_left.set()
