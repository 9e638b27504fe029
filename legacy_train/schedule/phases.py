"""The two phases of a cycle, each either built anew or kept from the cycle before."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from legacy_train.estimator import evaluate, train
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.spec import checked_hooks
from legacy_train.schedule.epochs import for_epochs


class Phases:
    """Calls the Estimator's own methods, so that a subclass's are used too."""

    def __init__(
        self,
        estimator: Estimator,
        train_input_fn: Callable[..., Any],
        eval_input_fn: Callable[..., Any],
        train_hooks: Sequence[Any] | None,
        eval_hooks: Sequence[Any] | None,
        eval_steps: int | None,
    ) -> None:
        self._estimator, self._train_input_fn, self._eval_input_fn = estimator, train_input_fn, eval_input_fn
        self._train_hooks, self._eval_hooks = checked_hooks(train_hooks), checked_hooks(eval_hooks)
        self._eval_steps = eval_steps

    def train(self, epochs: int, max_steps: int | None) -> None:
        self._estimator.train(for_epochs(self._train_input_fn, epochs), self._train_hooks, max_steps=max_steps)

    def evaluate(self) -> dict[str, Any]:
        return self._estimator.evaluate(self._eval_input_fn, self._eval_steps, self._eval_hooks)

    def __enter__(self) -> "Phases":
        return self

    def __exit__(self, *error: Any) -> None:
        pass


class KeptPhases(Phases):
    """Builds again only when a cycle's length changes, or when the input is no dataset and so cannot restart."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._training_scope, self._evaluation_scope = contextlib.ExitStack(), contextlib.ExitStack()
        self._training: train.Training | None = None
        self._evaluation: evaluate.Evaluation | None = None
        self._built_for: tuple[int, int | None] | None = None

    def train(self, epochs: int, max_steps: int | None) -> None:
        estimator = self._estimator
        if self._built_for != (epochs, max_steps) or not (self._training and self._training.can_rerun):
            self._training_scope.close()
            hooks = [*self._train_hooks, *estimator._convert_train_steps_to_hooks(None, max_steps)]
            scope = train.training(estimator, for_epochs(self._train_input_fn, epochs), hooks, (), max_steps)
            self._training, self._built_for = self._training_scope.enter_context(scope), (epochs, max_steps)
        if self._training:
            self._training.run()

    def evaluate(self) -> dict[str, Any]:
        estimator = self._estimator
        if not (self._evaluation and self._evaluation.can_rerun):
            self._evaluation_scope.close()
            hooks = [*self._eval_hooks, *estimator._convert_eval_steps_to_hooks(self._eval_steps)]
            scope = evaluate.evaluation(estimator, self._eval_input_fn, hooks, None)
            self._evaluation = self._evaluation_scope.enter_context(scope)
        assert self._evaluation
        with self._evaluation.as_default():
            return self._evaluation.run(None, record=estimator.config.is_chief)

    def __exit__(self, *error: Any) -> None:
        with self._evaluation_scope:
            self._training_scope.__exit__(*error)
