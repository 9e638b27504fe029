"""Predictions from a graph and a session that stay open."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from legacy_train._types import Nest, Path
from legacy_train.engine import graphs, restoring
from legacy_train.estimator.estimator import Estimator, has_own_loop
from legacy_train.estimator.old_steps import describe
from legacy_train.estimator.spec import ModeKeys
from legacy_train.runtime import stepper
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
        predict_keys: Iterable[Any] | None = None,
        checkpoint_path: Path | None = None,
    ) -> None:
        if has_own_loop(estimator, "predict"):
            raise NotImplementedError(
                f"{type(estimator).__name__} overrides predict, which a Predictor would pass over. "
                "Call its predict, or move that code into model_fn."
            )
        model = describe(estimator)
        if not (checkpoint_path or estimator.latest_checkpoint() or model.warm_start):
            raise ValueError(f"There is no checkpoint in {estimator.model_dir} to predict from. Train first.")
        self._estimator = estimator
        self._model = model
        self._refreshing = threading.Lock()
        checkpoint = restoring.chosen_or_newest(model, checkpoint_path)
        with graphs.new_graph(model) as self._graph:
            spec, _, receiver = graphs.build_graph(model, ModeKeys.PREDICT, graphs.Served(serving_input_receiver_fn))
            if spec.prediction_hooks:
                raise ValueError(
                    "A Predictor runs no prediction_hooks, but model_fn gives some. Use Estimator.predict."
                )
            model.steps.maybe_warm_start(checkpoint)
            self._inputs = receiver.receiver_tensors
            self._predictions = model.steps.choose_predictions(spec.predictions, predict_keys)
            self._restorer = restoring.Restorer(model, spec.scaffold)
            self._stepper: Stepper | None = stepper.for_session(self._restorer.open(checkpoint))

    @property
    def checkpoint_path(self) -> str | None:
        """The checkpoint that answers requests now."""
        return self._restorer.checkpoint

    def __call__(self, inputs: Nest) -> Nest:
        """The predictions for a batch: a dict by the receiver's names, or a lone array if it has one input."""
        current = self._stepper
        if current is None:
            raise RuntimeError("This Predictor is closed.")
        if not isinstance(inputs, Mapping) and len(self._inputs) == 1:
            inputs = dict.fromkeys(self._inputs, inputs)
        if not isinstance(inputs, Mapping) or inputs.keys() != self._inputs.keys():
            given = sorted(inputs) if isinstance(inputs, Mapping) else "a lone array"
            raise ValueError(f"The Predictor needs the inputs {sorted(self._inputs)}, but was given {given}.")
        return current.run(self._predictions, {self._inputs[name]: _as_fed(value) for name, value in inputs.items()})

    def refresh(self, checkpoint_path: Path | None = None) -> bool:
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
                session = self._restorer.open(restoring.chosen_or_newest(self._model, checkpoint_path))
                self._stepper = stepper.for_session(session)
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
