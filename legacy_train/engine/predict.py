"""Builds a prediction graph and yields its results."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from legacy_train.engine import graphs, restoring
from legacy_train.engine.model import InputFn, Model
from legacy_train.engine.spec import ModeKeys
from legacy_train.runtime.step_loop import END_OF_INPUT, StepLoop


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
    model: Model, input_fn: InputFn, *, keys: Any, hooks: Sequence[Any], checkpoint_path: Any, single_examples: bool
) -> Iterator[Any]:
    master = model.config.master
    checkpoint = restoring.chosen_or_newest(model, checkpoint_path)
    with graphs.new_graph(model) as graph:
        spec, input_hooks, _ = graphs.build_graph(model, ModeKeys.PREDICT, input_fn)
        model.steps.maybe_warm_start(checkpoint)
        predictions = model.steps.choose_predictions(spec.predictions, keys)
        names = list(predictions) if isinstance(predictions, dict) else None
        restorer = restoring.Restorer(model, spec.scaffold, master)
        loop = StepLoop(
            predictions,
            [*input_hooks, *hooks, *spec.prediction_hooks],
            lambda: restorer.open(checkpoint),
            results=[predictions] if names is None else list(predictions.values()),
            thread_choice=model.thread_choice(ModeKeys.PREDICT, master),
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
                yield from _examples(model, names, batch)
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


def _examples(model: Model, names: list[Any] | None, columns: list[Any]) -> Iterator[Any]:
    if names is None:
        return iter(columns[0])
    length = model.steps.batch_length(dict(zip(names, columns)))
    return map(dict, map(zip, itertools.repeat(names, length), zip(*columns)))
