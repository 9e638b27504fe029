"""Solvers of ordinary differential equations `dy/dt = func(y, t)`, which have gradients."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

_Function = Callable[[Any, Any], Any]
# Runge-Kutta methods: each stage's weights of the slopes before it, and last those of the step itself.
_FIXED = {
    "midpoint": ((1 / 2,), (0, 1)),
    "rk4": ((1 / 2,), (0, 1 / 2), (0, 0, 1), (1 / 6, 1 / 3, 1 / 3, 1 / 6)),
}
# Dormand and Prince (1980).
_DOPRI5 = (
    (1 / 5,),
    (3 / 40, 9 / 40),
    (44 / 45, -56 / 15, 32 / 9),
    (19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729),
    (9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656),
    (35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84),
)
_DOPRI5_ERROR = (71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40)
_OPTIONS = {"first_step": 1.0, "safety": 0.9, "ifactor": 10.0, "dfactor": 0.2, "max_num_steps": 1000}


def _change(weights: Sequence[float], slopes: list[Any], dt: tf.Tensor) -> tf.Tensor:
    return tf.cast(dt, slopes[0].dtype) * tf.add_n([w * slope for w, slope in zip(weights, slopes) if w])


def _step(func: _Function, method: Any, y: tf.Tensor, t: tf.Tensor, dt: tf.Tensor) -> tuple[tf.Tensor, list[Any]]:
    slopes = [tf.convert_to_tensor(func(y, t), y.dtype)]
    for weights in method[:-1]:
        slopes.append(tf.convert_to_tensor(func(y + _change(weights, slopes, dt), t + sum(weights) * dt), y.dtype))
    return tf.ensure_shape(y + _change(method[-1], slopes, dt), y.shape), slopes


def _start(y0: Any, t: Any) -> tuple[tf.Tensor, tf.Tensor]:
    y0, times = tf.convert_to_tensor(y0), tf.convert_to_tensor(t, dtype_hint=tf.float64)
    if not (y0.dtype.is_floating or y0.dtype.is_complex) or not times.dtype.is_floating:
        raise TypeError(f"y0 must be real or complex and t real, not {y0.dtype.name} and {times.dtype.name}.")
    with tf.control_dependencies([tf.assert_less(times[:-1], times[1:], message="t must increase.")]):
        return tf.identity(y0), tf.identity(times)


def _solution(y0: tf.Tensor, later: tf.Tensor, times: tf.Tensor) -> tf.Tensor:
    return tf.ensure_shape(tf.concat([y0[None], later], 0), times.shape.concatenate(y0.shape))


def odeint_fixed(
    func: _Function, y0: Any, t: Any, dt: Any = None, method: str = "rk4", name: str | None = None
) -> tf.Tensor:
    """`y` at each of the times `t`, in steps of at most `dt`, or else in one step from each time to the next."""
    if method not in _FIXED:
        raise ValueError(f"method must be 'rk4' or 'midpoint', not {method!r}.")
    with tf.name_scope(name, "odeint_fixed"):
        y0, times = _start(y0, t)
        spans = times[1:] - times[:-1]
        longest = spans if dt is None else tf.cast(dt, times.dtype) + tf.zeros_like(spans)

        def to_next_time(y: tf.Tensor, interval: Any) -> tf.Tensor:
            begin, span, most = interval
            steps = tf.ceil(span / most)

            def advance(done: tf.Tensor, y: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
                return done + 1, _step(func, _FIXED[method], y, begin + done * span / steps, span / steps)[0]

            return tf.while_loop(lambda done, _: done < steps, advance, (tf.zeros_like(steps), y))[1]

        return _solution(y0, tf.scan(to_next_time, (times[:-1], spans, longest), y0), times)


def odeint(
    func: _Function,
    y0: Any,
    t: Any,
    rtol: Any = 1e-6,
    atol: Any = 1e-12,
    method: str | None = None,
    options: dict[str, Any] | None = None,
    full_output: bool = False,
    name: str | None = None,
) -> Any:
    """`y` at each of the times `t`, by Dormand and Prince's method with steps that keep the error in tolerance."""
    if method not in (None, "dopri5") or (options and method is None):
        raise ValueError(f"method must be 'dopri5', and be given if options are, not {method!r}.")
    unknown = set(options or ()) - set(_OPTIONS)
    if unknown:
        raise TypeError(f"Unknown options {sorted(unknown)}. There are {', '.join(_OPTIONS)}.")
    settings = {**_OPTIONS, **(options or {})}
    with tf.name_scope(name, "odeint"):
        y0, times = _start(y0, t)

        def attempt(y: Any, now: Any, dt: Any, end: Any, tries: Any, log: Any) -> tuple[Any, ...]:
            is_last = now + dt >= end
            length = tf.where(is_last, end - now, dt)
            new, slopes = _step(func, _DOPRI5, y, now, length)
            error = _change(_DOPRI5_ERROR, [*slopes, tf.convert_to_tensor(func(new, now + length), y.dtype)], length)
            allowed = atol + rtol * tf.maximum(tf.abs(y), tf.abs(new))
            ratio = tf.cast(tf.sqrt(tf.reduce_mean(tf.square(tf.abs(error) / allowed))), times.dtype)
            ratio = tf.stop_gradient(tf.where(tf.is_finite(ratio), ratio, tf.constant(1e9, ratio.dtype)))
            growth = tf.clip_by_value(settings["safety"] * ratio**-0.2, settings["dfactor"], settings["ifactor"])
            is_good = ratio <= 1
            can_go_on = (tries < settings["max_num_steps"]) & (now + dt > now)
            with tf.control_dependencies([tf.Assert(can_go_on, ["odeint made no progress at t =", now])]):
                return (
                    tf.where_v2(is_good, new, y),
                    tf.where(is_good, tf.where(is_last, end, now + length), now),
                    tf.stop_gradient(tf.where(is_good & is_last, dt, length * growth)),
                    end,
                    tries + 1,
                    log.write(log.size(), tf.stop_gradient(tf.stack([now + length, ratio]))),
                )

        def to_next_time(index: Any, y: Any, dt: Any, found: Any, log: Any) -> tuple[Any, ...]:
            first = (y, times[index], dt, times[index + 1], 0, log)
            y, _, dt, _, _, log = tf.while_loop(lambda y, now, dt, end, *_: now < end, attempt, first)
            return index + 1, y, dt, found.write(index, y), log

        intervals = tf.size(times) - 1
        found = tf.TensorArray(y0.dtype, intervals, element_shape=y0.shape)
        log = tf.TensorArray(times.dtype, 0, dynamic_size=True, element_shape=[2])
        first = (0, y0, tf.cast(settings["first_step"], times.dtype), found, log)
        *_, found, log = tf.while_loop(lambda index, *_: index < intervals, to_next_time, first)
        solution = _solution(y0, found.stack(), times)
        if not full_output:
            return solution
        points, ratios = tf.unstack(log.stack(), 2, 1)
        return solution, {"num_func_evals": 7 * tf.size(points), "integrate_points": points, "error_ratio": ratios}
