"""The modes, and the fields of what a `model_fn` returns."""

from typing import NamedTuple

from legacy_train._types import Hook, Metrics, Nest, Operation, Scaffold, Tensor


class ModeKeys:
    """The modes in which a `model_fn` is called."""

    TRAIN = "train"
    EVAL = "eval"
    PREDICT = "infer"


class Spec(NamedTuple):
    mode: str
    predictions: Nest
    loss: Tensor
    train_op: Operation
    eval_metric_ops: Metrics
    export_outputs: Nest
    training_chief_hooks: tuple[Hook, ...]
    training_hooks: tuple[Hook, ...]
    scaffold: Scaffold
    evaluation_hooks: tuple[Hook, ...]
    prediction_hooks: tuple[Hook, ...]
