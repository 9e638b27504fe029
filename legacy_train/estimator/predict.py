"""Builds a prediction graph and yields its results."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from legacy_train.estimator import graphs
from legacy_train.estimator.spec import ModeKeys
from legacy_train.runtime.loop import END_OF_INPUT, Loop

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator


def chosen_predictions(predictions: Any, keys: Any) -> Any:
    if not keys:
        return predictions
    if not isinstance(predictions, dict):
        raise ValueError("predict_keys needs a model_fn whose predictions are a dict.")
    chosen = {key: value for key, value in predictions.items() if key in keys}
    if not chosen:
        raise ValueError(f"None of the predict_keys {keys} is among the predictions, {sorted(predictions)}.")
    return chosen


def predict(
    estimator: "Estimator",
    input_fn: Callable[..., Any],
    keys: Any,
    hooks: Sequence[Any],
    checkpoint_path: Any,
    single_examples: bool,
) -> Iterator[Any]:
    master = estimator._config.master
    with graphs.new_graph(estimator) as graph:
        estimator._create_and_assert_global_step(graph)
        features, input_hooks = estimator._get_features_from_input_fn(input_fn, ModeKeys.PREDICT)
        spec = estimator._call_model_fn(features, None, ModeKeys.PREDICT, estimator.config)
        predictions = estimator._extract_keys(spec.predictions, keys)
        names = list(predictions) if isinstance(predictions, dict) else None
        loop = Loop(
            predictions,
            [*input_hooks, *hooks, *spec.prediction_hooks],
            graphs.Restorer(estimator, spec.scaffold, checkpoint_path, master).open,
            results=[predictions] if names is None else list(predictions.values()),
            thread_choice=graphs.thread_choice(estimator, ModeKeys.PREDICT, master),
            remote=bool(master),
        )
    # The graph is the default only while it runs, never in the caller's code between two predictions.
    with contextlib.closing(loop):
        with graph.as_default():
            loop.start()
        while True:
            with graph.as_default():
                try:
                    batch = None if loop.should_stop() else loop.advance()
                except END_OF_INPUT:
                    batch = None
                if batch is None:
                    return loop.finish()
            if single_examples:
                yield from _examples(estimator, names, batch)
            else:
                yield batch[0] if names is None else dict(zip(names, batch))


def batch_length(batch: Mapping[Any, Any]) -> int:
    sizes = {name: len(column) if getattr(column, "ndim", 0) else -1 for name, column in batch.items()}
    distinct = set(sizes.values())
    if -1 in distinct or len(distinct) > 1:
        shapes = {name: getattr(column, "shape", ()) for name, column in batch.items()}
        raise (IndexError if -1 in distinct else ValueError)(
            f"The predictions must all have the batch as their first dimension, but their shapes are {shapes}. "
            "To get them batch by batch, pass yield_single_examples=False."
        )
    return max(distinct, default=0)


def _examples(estimator: "Estimator", names: list[Any] | None, columns: list[Any]) -> Iterator[Any]:
    if names is None:
        return iter(columns[0])
    length = estimator._extract_batch_length(dict(zip(names, columns)))
    return map(dict, map(zip, itertools.repeat(names, length), zip(*columns)))
