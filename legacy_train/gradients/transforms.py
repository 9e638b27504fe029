"""Functions from (gradient, variable) pairs to such pairs. None stays None."""

import numbers
import re
from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train._types import TensorLike
from legacy_train.gradients.pairs import Pairs, Transform, clip_together, merge_repeated_rows, on_values


def check_max_norm(max_norm: Any) -> None:
    if not (tf.is_tensor(max_norm) or (isinstance(max_norm, numbers.Real) and float(max_norm) > 0)):
        raise ValueError(f"max_norm must be a positive number or a tensor, not {max_norm!r}.")


def _like(number: Any, values: tf.Tensor) -> tf.Tensor:
    """A cast alone would round a Python number to float32 on its way to float64."""
    return tf.cast(number, values.dtype) if tf.is_tensor(number) else tf.constant(number, values.dtype)


def chain(*transforms: Transform) -> Transform:
    """One transform that applies these from left to right, as in `chain(add_noise(0.1), clip_by_global_norm(5))`."""
    for transform in transforms:
        if not callable(transform):
            raise TypeError(f"chain takes functions of gradient and variable pairs, not {transform!r}.")

    def chained(grads_and_vars: Iterable[tuple[Any, Any]]) -> Pairs:
        pairs = list(grads_and_vars)
        for transform in transforms:
            pairs = list(transform(pairs))
        return pairs

    return chained


def clip_by_global_norm(max_norm: TensorLike, *, exclude: str | Iterable[str] = ()) -> Transform:
    """Scales the gradients down together, so that their joint norm is at most `max_norm`.

    A variable in whose name one of the regular expressions `exclude` is found is neither counted nor clipped.
    """
    check_max_norm(max_norm)
    patterns = [re.compile(pattern) for pattern in ([exclude] if isinstance(exclude, str) else exclude)]

    def clip(grads_and_vars: Iterable[tuple[Any, Any]]) -> Pairs:
        pairs = list(grads_and_vars)
        for pattern in patterns:
            if not any(pattern.search(variable.name) for _, variable in pairs):
                log.warning("exclude has %r, which is in the name of no variable being trained.", pattern.pattern)
        chosen = {
            place: (merge_repeated_rows(gradient), variable)
            for place, (gradient, variable) in enumerate(pairs)
            if gradient is not None and not any(pattern.search(variable.name) for pattern in patterns)
        }
        clipped = dict(zip(chosen, clip_together(chosen.values(), max_norm)[0])) if chosen else {}
        return [clipped.get(place, pair) for place, pair in enumerate(pairs)]

    return clip


def clip_each_by_norm(max_norm: TensorLike) -> Transform:
    """Scales each gradient down by itself, so that its norm is at most `max_norm`."""
    check_max_norm(max_norm)

    def clip(values: tf.Tensor) -> tf.Tensor:
        return tf.clip_by_norm(values, _like(max_norm, values))

    return lambda pairs: [(on_values(merge_repeated_rows(gradient), clip), variable) for gradient, variable in pairs]


def add_noise(
    stddev: TensorLike,
    *,
    decay_power: float = 0.0,
    step: TensorLike | None = None,
    seed: int | None = None,
    truncated: bool = False,
) -> Transform:
    """Adds normal noise of the variance `stddev**2 / (1 + step)**decay_power`, which makes sparse gradients dense.

    `step` is the graph's global step by default. `truncated` redraws noise that lies beyond two deviations.
    """
    if not decay_power >= 0:
        raise ValueError(f"decay_power must not be negative, since the variance is divided by it: {decay_power}.")
    draw = tf.truncated_normal if truncated else tf.random_normal

    def noisy(gradient: Any, place: int) -> tf.Tensor:
        dense = tf.convert_to_tensor(gradient)
        noise = draw(tf.shape(dense), dtype=dense.dtype, seed=None if seed is None else seed + place)
        if decay_power:
            now = tf.train.get_global_step() if step is None else step
            if now is None:
                raise ValueError("Noise that decays needs a step. Give `step`, or create the global step first.")
            noise *= tf.cast((1 + tf.cast(now, tf.float32)) ** (-decay_power / 2), dense.dtype)
        return dense + noise * _like(stddev, dense)

    return lambda pairs: [(None if g is None else noisy(g, place), v) for place, (g, v) in enumerate(pairs)]


def multiply(multipliers: Mapping[Any, Any]) -> Transform:
    """Multiplies some gradients. A key is a variable, its `ref()`, or its name such as "w:0"."""
    factors = [(key.deref() if hasattr(key, "deref") else key, factor) for key, factor in multipliers.items()]

    def means(key: Any, variable: Any) -> bool:
        if isinstance(key, str):
            return key == variable.name
        # Only a graph's names are unique.
        return key is variable or (not tf.executing_eagerly_outside_functions() and key.name == variable.name)

    def scaled(gradient: Any, variable: Any) -> Any:
        found = [factor for key, factor in factors if means(key, variable)]
        return on_values(gradient, lambda values: values * _like(found[-1], values)) if found else gradient

    def transform(grads_and_vars: Iterable[tuple[Any, Any]]) -> Pairs:
        pairs = list(grads_and_vars)
        unknown = [getattr(key, "name", key) for key, _ in factors if not any(means(key, v) for _, v in pairs)]
        if unknown:
            log.warning(
                "The gradient multipliers name %s, which are not being trained. Names look like 'w:0'.", unknown
            )
        return [(scaled(gradient, variable), variable) for gradient, variable in pairs]

    return transform


def average_towers(towers: Iterable[Iterable[tuple[Any, Any]]]) -> Pairs:
    """The mean of each tower's pairs. None counts as zero, and a gradient that no tower has dense stays sparse."""
    lists = [list(tower) for tower in towers]
    if not lists:
        raise ValueError("average_towers needs the gradients of at least one tower.")
    for number, tower in enumerate(lists):
        if [id(variable) for _, variable in tower] != [id(variable) for _, variable in lists[0]]:
            raise ValueError(f"Tower {number} does not list tower 0's variables in order. Towers must share variables.")
    totals = [(_sum([g for g, _ in column if g is not None]), column[0][1]) for column in zip(*lists)]
    return [(on_values(total, lambda values: values / len(lists)), variable) for total, variable in totals]


def _sum(gradients: list[Any]) -> Any:
    if not gradients:
        return None
    if all(isinstance(gradient, tf.IndexedSlices) for gradient in gradients):
        rows = tf.concat([tf.cast(gradient.indices, tf.int64) for gradient in gradients], 0)
        return tf.IndexedSlices(tf.concat([g.values for g in gradients], 0), rows, gradients[0].dense_shape)
    return tf.add_n([tf.convert_to_tensor(gradient) for gradient in gradients])
