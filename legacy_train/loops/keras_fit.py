"""Trains a Keras model in graph mode, under the schedule."""

import dataclasses
import re
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
import tf_keras

from legacy_train._tf.keras import is_functional
from legacy_train._types import KerasModel, Path
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.from_keras import Converter
from legacy_train.estimator.old_steps import set_warm_start
from legacy_train.estimator.run_config import RunConfig
from legacy_train.loops.best import BestCheckpoint
from legacy_train.schedule import Cycle, run_schedule
from legacy_train.storage import checkpoints
from legacy_train.warm_start import WarmStartSettings


@dataclasses.dataclass(frozen=True)
class KerasFit:
    """What `fit_keras` did. `estimator` goes on to predict or export, given `checkpoint_path=best_checkpoint`."""

    cycles: list[Cycle]
    best_checkpoint: str | None
    best_value: float | None
    estimator: Estimator


def as_estimator(model: Any, model_dir: Any, config: RunConfig | None, trains: bool) -> tuple[Estimator, Converter]:
    """Unlike `model_to_estimator`, it starts from frozen weights and batch-norm statistics too."""
    if not isinstance(model, tf_keras.Model):
        raise TypeError(f"The model must be built with tf_keras (Keras 2), but it is a {type(model)}.")
    if not is_functional(model):
        raise ValueError(
            "The model must be functional, or Sequential with an input shape, so that its weights can be carried over. "
            "For a subclassed model, use estimator.model_to_estimator."
        )
    if trains and not getattr(model, "optimizer", None):
        raise ValueError("The Keras model is not compiled. Call its compile() first.")
    converter = Converter(model)

    def model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> Any:
        # A strategy would have AutoGraph rewrite it, which takes seconds.
        return tf.autograph.experimental.do_not_convert(converter.model_fn)(features, labels, mode, config)

    estimator = Estimator(model_fn, model_dir, config)
    if model.weights:
        # A run that failed before its first checkpoint may have left the weights of another model.
        is_fresh = not (checkpoints.listed(estimator.model_dir) or estimator.config.master)
        first = converter.save_first_weights(estimator.model_dir, estimator.config.session_config, replace=is_fresh)
        names = [re.escape(name) + ":0" for name, _ in tf.train.list_variables(first) if name != "global_step"]
        set_warm_start(estimator, WarmStartSettings(first, names))
    return estimator, converter


def fit_keras(
    model: KerasModel,
    train_input_fn: Callable[..., Any],
    eval_input_fn: Callable[..., Any],
    train_epochs: int,
    epochs_between_evals: int = 1,
    *,
    model_dir: Path | None = None,
    config: RunConfig | None = None,
    metric: str = "loss",
    higher_is_better: bool | None = None,
    stop_threshold: float | None = None,
    on_cycle: Callable[[Cycle], None] | None = None,
    **schedule: Any,
) -> KerasFit:
    """Runs `run_schedule` on a compiled `tf_keras` model, and leaves the model with the best cycle's weights.

    Cycles are judged by `metric`, and training stops once that reaches `stop_threshold`. Higher is better, by default,
    unless its name says that it is a loss or an error. Further keywords go to `run_schedule`.
    """
    if higher_is_better is None:
        higher_is_better = not re.search(r"loss|error|entropy|hinge|divergence|false_|^r?m(s|a|ap|sl)e$", metric)
    estimator, converter = as_estimator(model, model_dir, config, trains=True)
    best = BestCheckpoint(estimator.model_dir, metric, higher_is_better, estimator.config.is_chief)

    def after(cycle: Cycle) -> None:
        best.consider(cycle)
        if on_cycle:
            on_cycle(cycle)

    stopping: dict[str, Any] = {"stop_metric": metric, "higher_is_better": higher_is_better}
    cycles = run_schedule(
        estimator,
        train_input_fn,
        eval_input_fn,
        train_epochs,
        epochs_between_evals,
        stop_threshold=stop_threshold,
        on_cycle=after,
        **stopping,
        **schedule,
    )
    if best.path:
        converter.load_into_model(best.path)
    return KerasFit(cycles, best.path, best.value, estimator)
