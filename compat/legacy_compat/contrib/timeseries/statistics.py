"""Running statistics of the windows that a model has trained on, by which it scales its input."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.timeseries.keys import TIMES, VALUES


class Moments(NamedTuple):
    mean: Any
    variance: Any


class InputStatistics(NamedTuple):
    series_start_moments: Moments
    overall_feature_moments: Moments
    start_time: Any
    total_observation_count: Any


def _variable(name: str, shape: list[int], dtype: tf.DType, start: int = 0) -> tf.Variable:
    return tf.get_variable(name, shape, dtype, tf.constant_initializer(start), trainable=False, use_resource=True)


class InputStatisticsFromMiniBatch:
    def __init__(self, num_features: int, dtype: tf.DType, starting_variance_window_size: int = 16) -> None:
        self._shape = [num_features]
        self._dtype = dtype
        self._first_steps = starting_variance_window_size

    def _moments(self, mean: str, variance: str) -> Moments:
        return Moments(_variable(mean, self._shape, self._dtype), _variable(variance, self._shape, self._dtype, 1))

    def initialize_graph(self, features: Mapping[str, Any], update_statistics: bool = True) -> InputStatistics:
        with tf.variable_scope("input_statistics"):
            stored = InputStatistics(
                self._moments("series_start_mean", "series_start_variance"),
                self._moments("overall_feature_mean", "overall_feature_var"),
                _variable("start_time", [], tf.int64, tf.int64.max),
                _variable("total_observation_count", [], tf.int64, 1),
            )
        with tf.variable_scope("input_statistics_auxiliary"):
            latest = _variable("max_time_seen", [], tf.int64, tf.int64.min)
            sums = [
                _variable("chunk_count", [], tf.int64),
                _variable("inter_observation_duration_sum", [], self._dtype),
                _variable("example_count", [], tf.int64),
                _variable("overall_feature_sum", self._shape, self._dtype),
                _variable("overall_feature_sum_of_squares", self._shape, self._dtype),
            ]
        if not (update_statistics and TIMES in features and VALUES in features):
            return stored
        times = tf.cast(features[TIMES], tf.int64)
        new = self._with_batch(stored, latest, sums, times, tf.cast(features[VALUES], self._dtype))
        with tf.control_dependencies([*map(tf.assign, tf.nest.flatten(stored), tf.nest.flatten(new))]):
            return tf.nest.map_structure(tf.identity, new)

    def _with_batch(
        self, stored: InputStatistics, latest: Any, sums: list[Any], times: tf.Tensor, values: tf.Tensor
    ) -> InputStatistics:
        def real(number: tf.Tensor) -> tf.Tensor:
            return tf.cast(number, self._dtype)

        batch, length = tf.unstack(tf.shape(times, out_type=tf.int64), 2)
        gaps = real(tf.reduce_max(times, 1) - tf.reduce_min(times, 1)) / real(length - 1)
        more = [batch, tf.reduce_sum(gaps), batch * length, *(tf.reduce_sum(x, [0, 1]) for x in (values, values**2))]
        windows, gap_sum, count, total, squares = (real(old.assign_add(new)) for old, new in zip(sums, more))
        mean = total / count
        overall = Moments(mean, count / (count - 1) * (squares / count - mean**2))

        earliest = tf.argmin(times[:, 0])
        at_start = tf.cond(
            times[earliest, 0] <= stored.start_time,
            lambda: Moments(*tf.nn.moments(values[earliest, : self._first_steps], [0])),
            lambda: Moments(*map(tf.identity, stored.series_start_moments)),
        )
        with tf.control_dependencies(at_start):
            start = tf.minimum(stored.start_time.read_value(), tf.reduce_min(times))
        span = latest.assign(tf.maximum(latest, tf.reduce_max(times))) - start + 1
        return InputStatistics(at_start, overall, start, tf.cast(tf.round(real(span) / (gap_sum / windows)), tf.int64))
