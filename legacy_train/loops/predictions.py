"""Each example's prediction, in order, however the batches fall."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._types import Dataset, Nest, Opaque, Strategy
from legacy_train.engine import feeding
from legacy_train.loops.checks import check_one_machine

_ID_KEYS = ("element_id", "id")


class Prediction(NamedTuple):
    """`seconds` is the example's share of the time that the model took for its batch."""

    prediction: Nest
    id: Opaque
    metadata: Opaque
    seconds: float


def compute_predictions(
    model: Callable[[Any], Any], dataset: Dataset, strategy: Strategy | None = None, batch_size: int = 32
) -> Iterator[Prediction]:
    """Yields a `Prediction` for each example of an unbatched dataset. Replicas share each batch of `batch_size`.

    An example is its features, a pair of features and metadata, or a dict. A dict's `metadata`, and its `element_id`
    or `id`, are passed through, and the model gets the rest: the entry `features` itself, if only that is left.
    Without an id, an example's id is its position. In graph mode it uses the default session, or else Keras's.
    """
    check_whole(1, batch_size=batch_size)
    check_one_machine(strategy, "compute_predictions")
    if not feeding.is_dataset(dataset):
        raise TypeError(f"dataset must be a tf.data.Dataset of single examples, not {dataset!r}.")
    if not all(isinstance(spec, tf.TensorSpec) for spec in tf.nest.flatten(dataset.element_spec)):
        raise ValueError("compute_predictions needs dense tensors. Pad the sparse and ragged ones first.")
    batches, strategy = dataset.batch(batch_size), strategy or tf.distribute.get_strategy()
    features = _parts(batches.element_spec)[0]

    def predict(batch: Any) -> Any:
        return _on_replicas(model, strategy, batch)

    if tf.executing_eagerly():
        return _each(batches.as_numpy_iterator(), tf.function(predict, input_signature=[features], autograph=False))
    return _each(*_in_session(batches, features, predict))


def _parts(example: Any) -> tuple[Any, Any, Any]:
    """The features, the id and the metadata."""
    if not isinstance(example, Mapping):
        features, metadata = feeding.split(example)
        return features, None, metadata
    id_key = next((key for key in _ID_KEYS if key in example), None)
    rest = {key: value for key, value in example.items() if key not in (id_key, "metadata")}
    return rest["features"] if list(rest) == ["features"] else rest, example.get(id_key), example.get("metadata")


def _on_replicas(model: Callable[[Any], Any], strategy: Any, batch: Any) -> Any:
    """Repeats the last example until the replicas have equal shares. The outputs keep those extra rows."""
    size, replicas = tf.shape(tf.nest.flatten(batch)[0])[0], strategy.num_replicas_in_sync
    share = (size + replicas - 1) // replicas

    @tf.autograph.experimental.do_not_convert
    def replica() -> Any:
        first = tf.distribute.get_replica_context().replica_id_in_sync_group * share
        rows = tf.minimum(first + tf.range(share), size - 1)
        return model(tf.nest.map_structure(lambda column: tf.gather(column, rows), batch))

    def joined(*shares: Any) -> Any:
        if shares[0].shape.rank == 0:
            raise ValueError("Each of the model's outputs must have one row for each example, but one is a scalar.")
        return tf.concat(shares, 0)

    with strategy.scope():
        results = strategy.experimental_local_results(strategy.extended.call_for_each_replica(replica))
    outputs = tf.nest.map_structure(joined, *results)
    return outputs, share * replicas


def _in_session(batches: Any, features: Any, predict: Callable[[Any], Any]) -> tuple[Iterator[Any], Any]:
    fed = tf.nest.map_structure(lambda spec: tf.placeholder(spec.dtype, spec.shape), features)
    outputs, iterator = predict(fed), tf.data.make_initializable_iterator(batches)
    following, session = iterator.get_next(), tf.get_default_session()
    if session is None:
        if "tf_keras" not in sys.modules:
            raise RuntimeError("In graph mode, call compute_predictions inside `with session.as_default():`.")
        session = sys.modules["tf_keras.src.backend"].get_session()

    def read() -> Iterator[Any]:
        session.run(iterator.initializer)
        with contextlib.suppress(tf.errors.OutOfRangeError):
            while True:
                yield session.run(following)

    return read(), lambda batch: session.run(outputs, dict(zip(tf.nest.flatten(fed), tf.nest.flatten(batch))))


def _each(batches: Iterator[Any], predict: Callable[[Any], Any]) -> Iterator[Prediction]:
    position = 0
    for batch in batches:
        features, ids, metadata = _parts(batch)
        size, start = len(tf.nest.flatten(features)[0]), time.perf_counter()
        outputs, rows = tf.nest.map_structure(np.asarray, predict(features))
        seconds = (time.perf_counter() - start) / size
        if any(len(column) != rows for column in tf.nest.flatten(outputs)):
            raise ValueError(f"Each of the model's outputs must have one row for each of its {rows} examples.")
        for row in range(size):
            name = position + row if ids is None else _row(ids, row)
            yield Prediction(_row(outputs, row), name, _row(metadata, row), seconds)
        position += size


def _row(columns: Any, row: int) -> Any:
    return None if columns is None else tf.nest.map_structure(lambda column: column[row], columns)
