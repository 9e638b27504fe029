"""`optimize_loss`: from a loss to a training op, with noise, multipliers, clipping and summaries."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Concatenate, ParamSpec

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train._tf.ops import assign_moving_average
from legacy_train._types import Function, Opaque, OptimizerLike, Tensor, TensorLike, Variable
from legacy_train.clipping import adaptive_clipping_fn
from legacy_train.gradients import add_noise, chain, multiply, scale_loss
from legacy_train.gradients.pairs import Pairs, after_aggregation, clip_together, global_norm, on_values
from legacy_train.gradients.precision import keeping_overflow
from legacy_train.gradients.summaries import write_for_each

_P = ParamSpec("_P")
__all__ = ["OPTIMIZER_CLS_NAMES", "OPTIMIZER_SUMMARIES", "adaptive_clipping_fn", "optimize_loss"]

OPTIMIZER_CLS_NAMES: dict[str, Callable[..., tf.train.Optimizer]] = {
    "SGD": tf.train.GradientDescentOptimizer,
    "Momentum": functools.partial(tf.train.MomentumOptimizer, momentum=0.9),
    **{name: getattr(tf.train, f"{name}Optimizer") for name in ("Adagrad", "Adam", "Ftrl", "RMSProp")},
}
OPTIMIZER_SUMMARIES = ["learning_rate", "loss", "gradients", "gradient_norm", "global_gradient_norm"]
_USUAL_SUMMARIES = ("learning_rate", "loss", "global_gradient_norm")
_Combine = Callable[[Pairs, Callable[[Pairs], Pairs]], Pairs]


def _optimize_loss(
    combine: _Combine,
    /,
    loss: Tensor,
    global_step: Variable | None,
    learning_rate: TensorLike | None,
    optimizer: OptimizerLike,
    gradient_noise_scale: float | None = None,
    gradient_multipliers: Mapping[Any, Any] | None = None,
    clip_gradients: float | Function | None = None,
    learning_rate_decay_fn: Callable[[Any, Any], Any] | None = None,
    update_ops: Collection[Any] | None = None,
    variables: Iterable[Variable] | None = None,
    name: str | None = None,
    summaries: Collection[str] | None = None,
    colocate_gradients_with_ops: bool = False,
    increment_global_step: bool = True,
    *,
    moving_average_decay: float | None = None,
    check_finite: bool = False,
    loss_scale: float | str | Opaque | None = None,
) -> tf.Tensor:
    """Returns a tensor that takes one training step when it is run, and whose value is the loss.

    Args:
      loss: A scalar.
      global_step: The step to increment, or None for the graph's.
      learning_rate: A float, which becomes a variable; a scalar tensor; or None if the optimizer has its own.
      optimizer: A name in `OPTIMIZER_CLS_NAMES`, an optimizer, its class, or a function of the rate.
      gradient_noise_scale: Scales truncated normal noise that is added to each gradient, making it dense.
      gradient_multipliers: Factors by variable, or by a variable's name such as "w:0".
      clip_gradients: A float that bounds the global norm, or a function from pairs to pairs.
      learning_rate_decay_fn: Gives the rate to use from the rate and the global step.
      update_ops: What else to run in each step; by default the `UPDATE_OPS` collection.
      variables: What to train; by default all trainable variables.
      name: The scope of the new variables and summaries, "OptimizeLoss" by default.
      summaries: Which of `OPTIMIZER_SUMMARIES` to write.
      colocate_gradients_with_ops: Whether to place each gradient with its op.
      increment_global_step: False if another op of the same step increments it.
      moving_average_decay: If given, an average of the loss is kept and written as the summary `loss/mean`.
      check_finite: If true, a loss that is not finite raises `InvalidArgumentError` before any weight changes.
      loss_scale: A positive number or "dynamic", as for `gradients.scale_loss`. All else sees unscaled gradients.
    """
    loss = tf.convert_to_tensor(loss)
    if loss.shape.ndims not in (0, None):
        raise ValueError(f"loss must be a scalar, but has the shape {loss.shape}.")
    wanted = _checked_summaries(summaries)
    if not (clip_gradients is None or isinstance(clip_gradients, float) or callable(clip_gradients)):
        raise ValueError(f"clip_gradients must be a float such as 5.0, or a function, not {clip_gradients!r}.")
    if global_step is None:
        global_step = tf.train.get_global_step()
    else:
        tf.train.assert_global_step(global_step)

    stages = [] if gradient_noise_scale is None else [add_noise(gradient_noise_scale, truncated=True)]
    if gradient_multipliers is not None:
        stages.append(multiply(gradient_multipliers))
    transform = chain(*stages, lambda pairs: _clipped_and_summarised(list(pairs), clip_gradients, wanted))
    if loss_scale is not None and callable(clip_gradients):
        transform = keeping_overflow(transform)

    with tf.variable_scope(name, "OptimizeLoss", [loss]):
        if check_finite:
            loss = tf.debugging.check_numerics(loss, "The loss is not finite")
        checks = [loss] if check_finite else []
        updates = list(tf.get_collection(tf.GraphKeys.UPDATE_OPS) if update_ops is None else update_ops)
        if moving_average_decay is not None:
            updates.append(_average_loss(loss, moving_average_decay))
        if updates:
            loss = _after(updates, loss)
        rate = _learning_rate(learning_rate, learning_rate_decay_fn, global_step, wanted)
        chosen = _optimizer(optimizer, rate)
        if loss_scale is not None:
            chosen = scale_loss(chosen, loss_scale)
        pairs = chosen.compute_gradients(
            loss,
            tf.trainable_variables() if variables is None else variables,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
        )
        if all(gradient is None for gradient, _ in pairs):
            raise ValueError("The loss has no gradient for any of the variables. Check that it depends on them.")
        pairs = combine(pairs, transform)
        if "loss" in wanted:
            tf.summary.scalar("loss", loss)
        if checks:
            pairs = [(on_values(g, functools.partial(_after, checks)), variable) for g, variable in pairs]
        step = chosen.apply_gradients(pairs, global_step if increment_global_step else None, name="train")
        return _after([step], loss)


def _combining(
    function: Callable[Concatenate[_Combine, _P], Tensor], combine: _Combine, name: str
) -> Callable[_P, Tensor]:
    """`function` under a public name, with its first argument given."""

    @functools.wraps(function)
    def public(*args: _P.args, **kwargs: _P.kwargs) -> Tensor:
        return function(combine, *args, **kwargs)

    vars(public)["__signature__"] = inspect.signature(functools.partial(function, combine))
    public.__name__ = public.__qualname__ = name
    return public


optimize_loss = _combining(_optimize_loss, after_aggregation, "optimize_loss")
# tf.contrib's transforms each replica's gradients before they are summed.
contrib_optimize_loss = _combining(_optimize_loss, lambda pairs, transform: transform(pairs), "contrib_optimize_loss")


def _after(ops: list[Any], tensor: tf.Tensor) -> tf.Tensor:
    with tf.control_dependencies(ops):
        return tf.identity(tensor, name="control_dependency")


def _checked_summaries(summaries: Collection[str] | None) -> Collection[str]:
    if summaries is None:
        return _USUAL_SUMMARIES
    unknown = [name for name in summaries if name not in OPTIMIZER_SUMMARIES]
    if unknown:
        raise ValueError(f"There are no summaries {unknown}. Choose from {OPTIMIZER_SUMMARIES}.")
    return summaries


def _average_loss(loss: tf.Tensor, decay: float) -> tf.Tensor:
    if not 0 <= decay <= 1:
        raise ValueError(f"moving_average_decay must lie between 0 and 1, not {decay}.")
    mean = tf.get_variable("loss/mean", [], loss.dtype, tf.zeros_initializer(), trainable=False)
    with tf.name_scope(None):
        tf.summary.scalar("loss/mean", mean)
    return assign_moving_average(mean, tf.stop_gradient(loss), decay, zero_debias=False)


def _learning_rate(given: Any, decay_fn: Callable[..., Any] | None, global_step: Any, wanted: Collection[str]) -> Any:
    if given is None:
        if decay_fn is not None:
            log.warning("learning_rate_decay_fn has no effect, since learning_rate is None.")
        return None
    if isinstance(given, float) and given >= 0:
        rate = tf.get_variable("learning_rate", [], initializer=tf.constant_initializer(given), trainable=False)
    elif isinstance(given, tf.Tensor) and given.shape.ndims == 0:
        rate = given
    else:
        raise ValueError(f"learning_rate must be a float that is not negative, or a scalar tensor, not {given!r}.")
    if decay_fn is not None:
        if global_step is None:
            raise ValueError("learning_rate_decay_fn needs a global_step.")
        rate = decay_fn(rate, global_step)
        if "learning_rate" in wanted:
            tf.summary.scalar("learning_rate", rate() if callable(rate) else rate)
    return rate


def _optimizer(given: Any, rate: Any) -> tf.train.Optimizer:
    if isinstance(given, str):
        if given not in OPTIMIZER_CLS_NAMES:
            raise ValueError(f"There is no optimizer {given!r}. Choose from {', '.join(OPTIMIZER_CLS_NAMES)}.")
        needs_rate, given = True, OPTIMIZER_CLS_NAMES[given]
    else:
        needs_rate = isinstance(given, type) and issubclass(given, tf.train.Optimizer)
    if needs_rate and rate is None:
        raise ValueError("An optimizer given by its name or class needs a learning_rate.")
    made = given
    if needs_rate:
        made = given(learning_rate=rate)
    elif callable(given):
        made = given() if rate is None else given(rate)
    if not isinstance(made, tf.train.Optimizer):
        raise ValueError(
            f"optimizer must be a name, a tf.train.Optimizer, its class or a function that makes one, not {made!r}."
        )
    return made


def _clipped_and_summarised(pairs: Pairs, clip: Any, wanted: Collection[str]) -> Pairs:
    reports_norm = "global_gradient_norm" in wanted or "gradient_norm" in wanted
    if reports_norm:
        tf.summary.scalar("global_norm/gradient_norm", global_norm(pairs))
    if clip is not None:
        pairs = list(clip(pairs)) if callable(clip) else clip_together(pairs, clip)[0]
    write_for_each(pairs, histograms="gradients" in wanted, norms="gradient_norm" in wanted)
    if clip is not None and reports_norm:
        tf.summary.scalar("global_norm/clipped_gradient_norm", global_norm(pairs))
    return pairs
