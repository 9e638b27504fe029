"""The two phases of a cycle, each either built anew or kept from the cycle before."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from legacy_train._tf import distribute
from legacy_train.engine import evaluate, feeding, graphs, restoring, train
from legacy_train.engine.train import Trainer
from legacy_train.estimator import old_steps
from legacy_train.estimator.estimator import Estimator, has_own_loop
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
        self._estimator = estimator
        self._train_input_fn = train_input_fn
        self._eval_input_fn = eval_input_fn
        self._train_hooks = checked_hooks(train_hooks)
        self._eval_hooks = checked_hooks(eval_hooks)
        self._eval_steps = eval_steps

    def train(self, epochs: int, max_steps: int | None) -> None:
        input_fn = for_epochs(self._train_input_fn, epochs)
        self._estimator.train(input_fn, hooks=list(self._train_hooks), max_steps=max_steps)

    def evaluate(self) -> dict[str, Any]:
        return self._estimator.evaluate(self._eval_input_fn, steps=self._eval_steps, hooks=list(self._eval_hooks))

    def __enter__(self) -> "Phases":
        return self

    def __exit__(self, *error: Any) -> None:
        pass


class KeptPhases(Phases):
    """Builds again only when a cycle's length changes, or when the input is no dataset and so cannot restart.

    A phase whose loop the estimator overrides is not kept, since the override would then not run.
    """

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._training_scope = contextlib.ExitStack()
        self._trainer: Trainer | None = None
        self._built_for: tuple[int, int | None] | None = None
        self._evaluation: _KeptEvaluation | None = None

    def train(self, epochs: int, max_steps: int | None) -> None:
        if has_own_loop(self._estimator, "train"):
            return super().train(epochs, max_steps)
        if self._built_for != (epochs, max_steps) or not (self._trainer and self._trainer.can_rerun):
            self._training_scope.close()
            self._trainer = self._new_trainer(epochs, max_steps)
            self._built_for = epochs, max_steps
        if self._trainer:
            self._trainer.run()

    def _new_trainer(self, epochs: int, max_steps: int | None) -> Trainer | None:
        model = old_steps.describe(self._estimator)
        if train.has_reached(model, max_steps):
            train.skip(model, max_steps)
            return None
        hooks = [*self._train_hooks, *old_steps.train_limit_hooks(self._estimator, max_steps)]
        enter = self._training_scope.enter_context
        call = enter(train.entered(model))
        built = enter(train.building(call, call.strategy, for_epochs(self._train_input_fn, epochs)))
        return enter(train.prepared(call, built.spec, built.input_hooks, hooks, listeners=()))

    def evaluate(self) -> dict[str, Any]:
        estimator = self._estimator
        if has_own_loop(estimator, "evaluate"):
            return super().evaluate()
        if not (self._evaluation and self._evaluation.can_rerun):
            self._close_evaluation()
            hooks = [*self._eval_hooks, *old_steps.eval_limit_hooks(estimator, self._eval_steps)]
            self._evaluation = _KeptEvaluation(estimator, self._eval_input_fn, hooks)
        return self._evaluation.run(estimator.eval_dir() if estimator.config.is_chief else None)

    def _close_evaluation(self) -> None:
        if self._evaluation:
            self._evaluation.evaluator.close()

    def __exit__(self, *error: Any) -> None:
        try:
            self._training_scope.__exit__(*error)
        finally:
            self._close_evaluation()


class _KeptEvaluation:
    """An evaluation whose graph is the default only while it runs."""

    def __init__(self, estimator: Estimator, input_fn: Callable[..., Any], hooks: Sequence[Any]) -> None:
        model = old_steps.describe(estimator)
        self._strategy = model.eval_strategy
        checkpoint = restoring.chosen_or_newest(model, None)
        with graphs.new_graph(model) as self._graph, distribute.scope(self._strategy):
            metrics = evaluate.build_metrics(model, input_fn, self._strategy)
            model.steps.maybe_warm_start(checkpoint)
            self.can_rerun = feeding.can_restart(metrics.input_hooks)
            self.evaluator = evaluate.Evaluator(model, evaluate.assemble(metrics, hooks), checkpoint)

    def run(self, output_dir: str | None) -> dict[str, Any]:
        with self._graph.as_default(), distribute.scope(self._strategy):
            return self.evaluator.run(output_dir)
