"""Predictions from a graph and a session that stay open."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from legacy_train.estimator import graphs
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.predict import chosen_predictions
from legacy_train.estimator.spec import ModeKeys
from legacy_train.runtime.stepper import Stepper


class Predictor:
    """Answers repeated requests without building and restoring the model for each. Threads may share one.

    `serving_input_receiver_fn` says what a request holds, as for an export:

        with Predictor(estimator, serving_input_receiver_fn) as predict:
            scores = predict({"x": [[1.0, 2.0]]})
            predict.refresh()  # picks up a newer checkpoint, if there is one
    """

    def __init__(
        self,
        estimator: Estimator,
        serving_input_receiver_fn: Callable[[], Any],
        *,
        predict_keys: Any = None,
        checkpoint_path: Any = None,
    ) -> None:
        if not (checkpoint_path or estimator.latest_checkpoint() or estimator._warm_start_settings):
            raise ValueError(f"There is no checkpoint in {estimator.model_dir} to predict from. Train first.")
        self._estimator, self._refreshing = estimator, threading.Lock()
        with graphs.new_graph(estimator) as self._graph:
            estimator._create_and_assert_global_step(self._graph)
            receiver = serving_input_receiver_fn()
            spec = estimator._call_model_fn(receiver.features, None, ModeKeys.PREDICT, estimator.config)
            if spec.prediction_hooks:
                raise ValueError(
                    "A Predictor runs no prediction_hooks, but model_fn gives some. Use Estimator.predict."
                )
            self._inputs = receiver.receiver_tensors
            self._predictions = chosen_predictions(spec.predictions, predict_keys)
            self._restorer = graphs.Restorer(estimator, spec.scaffold, checkpoint_path, "")
            self._stepper: Stepper | None = Stepper(self._restorer.open())

    @property
    def checkpoint_path(self) -> str | None:
        """The checkpoint that answers requests now."""
        return self._restorer.checkpoint

    def __call__(self, inputs: Any) -> Any:
        """The predictions for a batch: a dict by the receiver's names, or a lone array if it has one input."""
        stepper = self._stepper
        if stepper is None:
            raise RuntimeError("This Predictor is closed.")
        if not isinstance(inputs, Mapping) and len(self._inputs) == 1:
            inputs = dict.fromkeys(self._inputs, inputs)
        if not isinstance(inputs, Mapping) or inputs.keys() != self._inputs.keys():
            given = sorted(inputs) if isinstance(inputs, Mapping) else "a lone array"
            raise ValueError(f"The Predictor needs the inputs {sorted(self._inputs)}, but was given {given}.")
        return stepper.run(self._predictions, {self._inputs[name]: _as_fed(value) for name, value in inputs.items()})

    def refresh(self, checkpoint_path: Any = None) -> bool:
        """Moves to the given checkpoint, by default the newest, and returns whether that is another one.

        Requests go on meanwhile, and each is answered wholly by the old weights or wholly by the new.
        """
        with self._refreshing:
            before = self.checkpoint_path
            if self._stepper is None:
                raise RuntimeError("This Predictor is closed.")
            if not checkpoint_path and self._estimator.latest_checkpoint() in (None, before):
                return False
            with self._graph.as_default():
                # The old session closes when the last request that uses it lets go.
                self._stepper = Stepper(self._restorer.open_at(checkpoint_path))
            return self.checkpoint_path != before

    def close(self) -> None:
        with self._refreshing:
            self._stepper = None

    def __enter__(self) -> "Predictor":
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()


def _as_fed(value: Any) -> Any:
    """Lists of numbers become arrays, which take the short way. NumPy would cut trailing zero bytes from strings."""
    if isinstance(value, list) and (array := np.asarray(value)).dtype.kind in "biuf":
        return array
    return value
