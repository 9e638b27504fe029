"""How the canned estimators of TensorFlow 1 and 2 differ."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator.canned import columns, optimizers
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys

# Embeddings and linear weights are split over parameter servers only in slices this large.
LARGE_SLICE = 64 << 20


@dataclass(frozen=True)
class Family:
    keras_optimizers: bool
    # Variables are partitioned even on one machine, which shows in the names of their slots.
    partitioned: bool
    # Summary tags start with the name scope, and the head is built inside the model's scope.
    nested_scopes: bool
    dnn_learning_rate: float | None

    def optimizer(self, given: Any, learning_rate: float | None) -> Any:
        make = optimizers.fresh_keras_optimizer if self.keras_optimizers else optimizers.train_optimizer
        return make(given, learning_rate)

    def partitioner(self, config: Any, min_slice_size: int = 256 << 10) -> Any:
        if not self.partitioned:
            return None
        servers = config.num_ps_replicas if config else 0
        return tf.min_max_variable_partitioner(max_partitions=servers, min_slice_size=min_slice_size)

    def prepare(self, feature_columns: Iterable[Any], mode: str) -> None:
        """Version 2 keeps shared embeddings outside the model's scope, so that its optimizer never sees them."""
        if not self.nested_scopes and columns.create_shared_embeddings(feature_columns) and mode == ModeKeys.TRAIN:
            tf.logging.warning(
                "As in TensorFlow 2.15, this estimator does not train shared_embeddings. "
                "Those of tf.compat.v1.estimator do."
            )

    @contextlib.contextmanager
    def summary_scope(self) -> Iterator[None]:
        with contextlib.nullcontext() if self.nested_scopes else tf.name_scope(""):
            yield

    def summarize_activations(self, values: tf.Tensor, tag: str) -> None:
        with self.summary_scope():
            tf.summary.scalar(f"{tag}/fraction_of_zero_values", tf.nn.zero_fraction(values))
            tf.summary.histogram(f"{tag}/activation", values)

    def spec(
        self,
        scope: str,
        head: Any,
        inputs: tuple[Any, Any, str],
        logits_fn: Callable[[], tf.Tensor],
        optimizer_fn: Callable[[], Any],
        partitioner: Any = None,
    ) -> EstimatorSpec:
        """The spec of a model that has one optimizer. `inputs` are the features, labels and mode."""
        features, labels, mode = inputs
        with contextlib.ExitStack() as model_scope:
            model_scope.enter_context(tf.variable_scope(scope, partitioner=partitioner))
            logits = logits_fn()
            if not self.nested_scopes:
                model_scope.close()
            training = self.training(mode, optimizer_fn, scope)
            return head.create_estimator_spec(features=features, mode=mode, labels=labels, logits=logits, **training)

    def training(self, mode: str, optimizer_fn: Callable[[], Any], scope: str) -> dict[str, Any]:
        """The arguments that tell a head how to train the variables of `scope`."""
        if mode != ModeKeys.TRAIN:
            return {}
        optimizer, step = optimizer_fn(), tf.train.get_or_create_global_step()
        if not self.keras_optimizers:
            return {"train_op_fn": lambda loss: optimizer.minimize(loss, global_step=step)}
        optimizer.iterations = step
        return {
            "optimizer": optimizer,
            "trainable_variables": tf.trainable_variables(scope and f"{scope}/"),
            **self.updates(),
        }

    def updates(self) -> dict[str, Sequence[Any]]:
        """The argument by which a head learns of batch norm's updates. Version 1's heads look for themselves."""
        return {"update_ops": tf.get_collection(tf.GraphKeys.UPDATE_OPS)} if self.keras_optimizers else {}


V1 = Family(keras_optimizers=False, partitioned=True, nested_scopes=True, dnn_learning_rate=0.05)
V2 = Family(keras_optimizers=True, partitioned=False, nested_scopes=False, dnn_learning_rate=None)


def check_features(features: Any) -> None:
    if not isinstance(features, Mapping):
        raise ValueError(f"A canned estimator needs its features as a dict of tensors, not {type(features).__name__}.")
