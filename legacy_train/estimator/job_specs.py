"""What `train_and_evaluate` is to train and to evaluate."""

import collections
from collections.abc import Callable, Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_limits
from legacy_train._types import Hooks, Listener, Opaque
from legacy_train.estimator.spec import checked_hooks


def check_input_fn(input_fn: Any) -> None:
    if not callable(input_fn):
        raise TypeError(f"input_fn must be a function, not {input_fn!r}. Pass `lambda: make_input(...)`.")


def checked_listeners(listeners: Iterable[Any] | None) -> tuple[tf.train.CheckpointSaverListener, ...]:
    listeners = tuple(listeners or ())
    for listener in listeners:
        if not isinstance(listener, tf.train.CheckpointSaverListener):
            raise TypeError(f"Each of saving_listeners must be a CheckpointSaverListener, not {listener!r}.")
    return listeners


class TrainSpec(collections.namedtuple("TrainSpec", ["input_fn", "max_steps", "hooks", "saving_listeners"])):
    """Train on `input_fn` up to the global step `max_steps`, or until the input ends."""

    def __new__(
        cls,
        input_fn: Callable[..., Any],
        max_steps: int | None = None,
        hooks: Hooks | None = None,
        saving_listeners: Iterable[Listener] | None = None,
    ) -> "TrainSpec":
        check_input_fn(input_fn)
        check_limits(max_steps=max_steps)
        return super().__new__(cls, input_fn, max_steps, checked_hooks(hooks), checked_listeners(saving_listeners))


class EvalSpec(
    collections.namedtuple(
        "EvalSpec", ["input_fn", "steps", "name", "hooks", "exporters", "start_delay_secs", "throttle_secs"]
    )
):
    """Evaluate new checkpoints on `steps` batches, at most every `throttle_secs`, and offer each to `exporters`.

    An evaluator task first waits `start_delay_secs`.
    """

    def __new__(
        cls,
        input_fn: Callable[..., Any],
        steps: int | None = 100,
        name: str | None = None,
        hooks: Hooks | None = None,
        exporters: Opaque | None = None,
        start_delay_secs: float = 120,
        throttle_secs: float = 600,
    ) -> "EvalSpec":
        check_input_fn(input_fn)
        check_limits(steps=steps)
        if not (name is None or isinstance(name, str)):
            raise TypeError(f"name must be a string, not {name!r}.")
        for label, secs in (("start_delay_secs", start_delay_secs), ("throttle_secs", throttle_secs)):
            if secs < 0:
                raise ValueError(f"{label} must be 0 or more, not {secs}.")
        return super().__new__(
            cls, input_fn, steps, name, checked_hooks(hooks), _exporters(exporters), start_delay_secs, throttle_secs
        )


def _exporters(given: Any) -> tuple[Any, ...]:
    exporters = tuple(given) if isinstance(given, Iterable) else (given,) if given else ()
    for exporter in exporters:
        if not (hasattr(exporter, "export") and hasattr(exporter, "name")):
            raise TypeError(f"Each of exporters must be an Exporter, not {exporter!r}.")
        if not exporter.name:
            raise ValueError("An exporter needs a name, which becomes its folder.")
        if not isinstance(exporter.name, str):
            raise ValueError(f"An exporter's name must be a string, not {exporter.name!r}.")
    names = [exporter.name for exporter in exporters]
    if len(set(names)) < len(names):
        raise ValueError(f"Each exporter needs a name of its own, but they are {names}.")
    return exporters
