"""Transforms of gradient and variable pairs, optimizer wrappers, loss scaling and a learning rate."""

from legacy_train.gradients.accumulation import accumulate
from legacy_train.gradients.learning_rate import piecewise_learning_rate
from legacy_train.gradients.precision import float32_master_weights, scale_loss
from legacy_train.gradients.summaries import summarize
from legacy_train.gradients.transforms import (
    add_noise,
    average_towers,
    chain,
    clip_by_global_norm,
    clip_each_by_norm,
    multiply,
)
from legacy_train.gradients.updates import clip_updates, with_transform

__all__ = [
    "accumulate",
    "add_noise",
    "average_towers",
    "chain",
    "clip_by_global_norm",
    "clip_each_by_norm",
    "clip_updates",
    "float32_master_weights",
    "multiply",
    "piecewise_learning_rate",
    "scale_loss",
    "summarize",
    "with_transform",
]
