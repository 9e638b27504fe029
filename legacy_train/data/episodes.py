"""Turns the episodes of reinforcement learning into transitions."""

from collections.abc import Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._types import Dataset, Nest
from legacy_train.data import sizes

_NEEDED = ("observation", "action", "reward")


def n_step_transitions(episodes: Nest, n: int, discount: float = 1.0) -> Dataset:
    """A dataset with one transition for each step of each episode, which looks `n` steps ahead or to the end.

    An episode of T steps is a dict with T + 1 of `observation`, and T of `action`, `reward` and any other key. Its
    optional `discount` is 0 at a step that ends the task, and 1 otherwise. A transition has the same keys and
    `next_observation`. Its `reward` is the discounted sum, and its `discount` weighs the next observation's value.
    """
    sizes.check_dataset(episodes)
    check_whole(1, n=n)
    if not 0 <= discount <= 1:
        raise ValueError(f"discount must lie between 0 and 1, not {discount}.")
    if not (isinstance(episodes.element_spec, Mapping) and set(_NEEDED) <= set(episodes.element_spec)):
        raise ValueError(f"An episode must be a dict with {', '.join(_NEEDED)}, not {episodes.element_spec}.")
    if episodes.element_spec["reward"].shape.ndims not in (1, None):
        raise ValueError(f"An episode has one reward a step, not the shape {episodes.element_spec['reward'].shape}.")

    def transitions(episode: dict[str, Any]) -> dict[str, Any]:
        rewards = episode["reward"] if episode["reward"].dtype.is_floating else tf.cast(episode["reward"], tf.float32)
        steps = tf.shape(rewards)[0]
        discounts = tf.cast(episode.get("discount", tf.ones_like(rewards)), rewards.dtype) * discount
        ahead = tf.range(steps)[:, None] + tf.range(n)
        # Steps past the end add no reward and discount nothing.
        reward_rows = tf.gather(tf.pad(rewards, [[0, n]]), ahead)
        discount_rows = tf.gather(tf.pad(discounts, [[0, n]], constant_values=1), ahead)

        def observed(places: tf.Tensor) -> Any:
            def pick(part: tf.Tensor) -> tf.Tensor:
                message = "An episode needs one observation more than it has rewards."
                with tf.control_dependencies([tf.assert_equal(tf.shape(part)[0], steps + 1, message=message)]):
                    return tf.gather(part, places)

            return tf.nest.map_structure(pick, episode["observation"])

        return {
            **episode,
            "observation": observed(tf.range(steps)),
            "reward": tf.reduce_sum(reward_rows * tf.cumprod(discount_rows, 1, exclusive=True), 1),
            "discount": tf.reduce_prod(discount_rows, 1),
            "next_observation": observed(tf.minimum(tf.range(steps) + n, steps)),
        }

    return episodes.map(transitions).unbatch()
