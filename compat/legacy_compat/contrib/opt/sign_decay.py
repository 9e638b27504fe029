"""Schedules for the `sign_decay_fn` of AddSign and PowerSign. Each goes from 1 to 0 over `decay_steps`."""

import math
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

_Schedule = Callable[[Any], tf.Tensor]


def _steps(global_step: Any, decay_steps: int) -> tf.Tensor:
    if global_step is None:
        raise ValueError("A sign decay needs the global_step. Pass it to minimize or apply_gradients.")
    return tf.minimum(tf.cast(global_step, tf.float32), decay_steps)


def get_linear_decay_fn(decay_steps: int) -> _Schedule:
    return lambda global_step: 1 - _steps(global_step, decay_steps) / decay_steps


def get_cosine_decay_fn(decay_steps: int, num_periods: float = 0.5, zero_after: float | None = None) -> _Schedule:
    def schedule(global_step: Any) -> tf.Tensor:
        half_turns = 2 * num_periods * _steps(global_step, decay_steps) / decay_steps
        value = (1 + tf.cos(math.pi * half_turns)) / 2
        return value if zero_after is None else tf.where_v2(half_turns < 2 * zero_after, value, 0)

    return schedule


def get_restart_decay_fn(decay_steps: int, num_periods: float = 1, zero_after: float | None = None) -> _Schedule:
    def schedule(global_step: Any) -> tf.Tensor:
        steps = num_periods * _steps(global_step, decay_steps)
        value = (1 + tf.cos(math.pi * (steps % decay_steps) / decay_steps)) / 2
        return value if zero_after is None else tf.where_v2(steps / decay_steps < zero_after, value, 0)

    return schedule
