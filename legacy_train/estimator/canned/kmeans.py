"""K-means clustering, over the graph that TensorFlow still builds for it."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._tf.ops import k_means
from legacy_train._types import Array, Function, Path, TensorLike
from legacy_train.estimator import export
from legacy_train.estimator.canned import columns
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.run_config import RunConfig
from legacy_train.estimator.spec import EstimatorSpec


class _ChooseInitialCenters(tf.train.SessionRunHook):
    """The chief draws batches until it has all centers, and the other workers wait for it."""

    def __init__(self, init_op: Any, initialized: tf.Tensor, is_chief: bool) -> None:
        self._init_op, self._initialized, self._is_chief = init_op, initialized, is_chief

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        while not session.run(self._initialized):
            if not self._is_chief:
                time.sleep(1)
                continue
            try:
                session.run(self._init_op)
            except tf.errors.OutOfRangeError:
                raise ValueError("The input ended before there were num_clusters points to start from.") from None


class _StopWhenSettled(tf.train.SessionRunHook):
    def __init__(self, loss: tf.Tensor, tolerance: float) -> None:
        self._loss, self._tolerance = loss, tolerance
        self._previous: float | None = None

    def before_run(self, run_context: Any) -> tf.train.SessionRunArgs:
        return tf.train.SessionRunArgs(self._loss)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        previous, self._previous = self._previous, run_values.results
        if previous is not None and abs(run_values.results - previous) < self._tolerance * (1 + abs(previous)):
            run_context.request_stop()


def _points(features: Any, feature_columns: Iterable[Any] | None) -> tf.Tensor:
    if not isinstance(features, dict):
        return features
    if feature_columns:
        return columns.dense_input(features, feature_columns)
    return tf.concat([features[key] for key in sorted(features)], 1)


class KMeans(Estimator):
    """Clusters points: a tensor, a dict of tensors joined in the order of their keys, or `feature_columns`."""

    SQUARED_EUCLIDEAN_DISTANCE = "squared_euclidean"
    COSINE_DISTANCE = "cosine"
    RANDOM_INIT = "random"
    KMEANS_PLUS_PLUS_INIT = "kmeans_plus_plus"
    SCORE = "score"
    CLUSTER_INDEX = "cluster_index"
    ALL_DISTANCES = "all_distances"
    CLUSTER_CENTERS_VAR_NAME = "clusters"

    def __init__(
        self,
        num_clusters: int,
        model_dir: Path | None = None,
        initial_clusters: TensorLike = RANDOM_INIT,
        distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE,
        seed: int | None = None,
        use_mini_batch: bool = True,
        mini_batch_steps_per_iteration: int = 1,
        kmeans_plus_plus_num_retries: int = 2,
        relative_tolerance: float | None = None,
        config: RunConfig | None = None,
        feature_columns: Iterable[Any] | None = None,
    ) -> None:
        starts, metrics = (self.RANDOM_INIT, self.KMEANS_PLUS_PLUS_INIT), (self.SQUARED_EUCLIDEAN_DISTANCE, "cosine")
        if isinstance(initial_clusters, str) and initial_clusters not in starts:
            raise ValueError(f"initial_clusters must be centers, a function or in {starts}, not {initial_clusters!r}.")
        if distance_metric not in metrics:
            raise ValueError(f"distance_metric must be one of {metrics}, not {distance_metric!r}.")
        self._distance_metric = distance_metric

        def kmeans_model_fn(features: Any, mode: str, config: Any) -> EstimatorSpec:
            (distances,), (indices,), losses, initialized, init_op, update = k_means(
                _points(features, feature_columns),
                num_clusters,
                initial_clusters,
                distance_metric,
                use_mini_batch,
                mini_batch_steps_per_iteration,
                np.random.randint(2**31) if seed is None else seed,
                kmeans_plus_plus_num_retries,
            ).training_graph()
            loss = tf.reduce_sum(losses)
            tf.summary.scalar("loss/raw", loss)
            with tf.control_dependencies([update, loss]):
                train_op = tf.assign_add(tf.train.get_or_create_global_step(), 1)
            hooks = [_ChooseInitialCenters(init_op, initialized, config.is_chief)]
            if relative_tolerance is not None:
                hooks.append(_StopWhenSettled(loss, relative_tolerance))
            predictions = {self.ALL_DISTANCES: distances, self.CLUSTER_INDEX: indices}
            outputs = {key: export.PredictOutput(tensor) for key, tensor in predictions.items()}
            return EstimatorSpec(
                mode,
                predictions,
                loss,
                train_op,
                {self.SCORE: tf.metrics.mean(loss)},
                {**outputs, "serving_default": outputs[self.CLUSTER_INDEX]},
                training_hooks=hooks,
            )

        super().__init__(kmeans_model_fn, model_dir, config)

    def predict_cluster_index(self, input_fn: Function) -> Iterator[Any]:
        """The index of each point's nearest center."""
        return (row[self.CLUSTER_INDEX] for row in self.predict(input_fn, [self.CLUSTER_INDEX]))

    def transform(self, input_fn: Function) -> Iterator[Any]:
        """Each point's distance to every center. A Euclidean one is not squared."""
        finish = np.sqrt if self._distance_metric == self.SQUARED_EUCLIDEAN_DISTANCE else np.asarray
        return (finish(row[self.ALL_DISTANCES]) for row in self.predict(input_fn, [self.ALL_DISTANCES]))

    def score(self, input_fn: Function) -> Array:
        """The sum of the distances to the nearest centers, over one batch."""
        return self.evaluate(input_fn, steps=1)[self.SCORE]

    def cluster_centers(self) -> Array:
        return self.get_variable_value(self.CLUSTER_CENTERS_VAR_NAME)
