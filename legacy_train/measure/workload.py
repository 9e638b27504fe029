"""A model's steps on its input, run without changing the model or its folder."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._tf import distribute
from legacy_train.cluster import strategies
from legacy_train.engine import feeding, graphs, restoring
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.old_steps import describe
from legacy_train.estimator.run_config import RunConfig
from legacy_train.estimator.spec import ModeKeys
from legacy_train.runtime.step_loop import StepLoop

_MODES = {"train": ModeKeys.TRAIN, "predict": ModeKeys.PREDICT, ModeKeys.PREDICT: ModeKeys.PREDICT}


@contextlib.contextmanager
def workload(
    model: Any, input_fn: Callable[..., Any], mode: str, steps: int, warmup_steps: int, config: RunConfig | None
) -> Iterator["Workload"]:
    check_whole(1, steps=steps)
    check_whole(0, warmup_steps=warmup_steps)
    if mode not in _MODES:
        raise ValueError(f'mode must be "train" or "predict", not {mode!r}.')
    with tempfile.TemporaryDirectory() as scratch:
        if not isinstance(model, Estimator):
            from legacy_train.loops.keras_fit import as_estimator

            model = as_estimator(model, None, (config or RunConfig()).replace(model_dir=scratch), mode == "train")[0]
        elif config is not None:
            raise ValueError("config is for a Keras model. An Estimator has its own.")
        if model.config.master:
            raise ValueError("Models are measured on one machine, but TF_CONFIG has a cluster. Unset it.")
        try:
            yield Workload(model, input_fn, _MODES[mode], steps, warmup_steps)
        except tf.errors.OutOfRangeError:
            raise ValueError("The input is empty, or it ended early and cannot be repeated.") from None


class Workload:
    def __init__(self, estimator: Estimator, input_fn: Callable[..., Any], mode: str, steps: int, warmup: int) -> None:
        self._model = describe(estimator)
        self._input_fn = input_fn
        self._mode = mode
        self.steps = steps
        self._warmup = warmup
        self._strategy = self._model.train_strategy if mode == ModeKeys.TRAIN else None
        self._replicas = self._strategy.num_replicas_in_sync if self._strategy else 1

    def _dataset(self) -> Any:
        context = strategies.InputContext(1, 0, self._replicas) if self._strategy else None
        dataset = feeding.as_dataset_if_generator(self._model.steps.call_input_fn(self._input_fn, self._mode, context))
        if not feeding.is_dataset(dataset):
            raise ValueError(f"To time the input apart, input_fn must return a tf.data.Dataset, not {dataset!r}.")
        return dataset.repeat()

    def time(self, step: Callable[[], Any]) -> list[float]:
        """The seconds of each step after the warm-up."""
        seconds = []
        for _ in range(self._warmup + self.steps):
            start = time.perf_counter()
            step()
            seconds.append(time.perf_counter() - start)
        return seconds[self._warmup :]

    def input_alone(self) -> tuple[list[float], int]:
        """The seconds that each step's input takes, and how many examples the steps have in all."""
        with graphs.new_graph(self._model), tf.Session(config=self._model.session_config) as session:
            iterator = tf.data.make_initializable_iterator(self._dataset())
            size = sum(_batch_size(iterator.get_next()) for _ in range(self._replicas))
            session.run(tf.tables_initializer())
            session.run(iterator.initializer)
            read, sizes = session.make_callable(size), []
            return self.time(lambda: sizes.append(read())), int(sum(sizes[self._warmup :]))

    @contextlib.contextmanager
    def running(self, hooks: Any = ()) -> Iterator[StepLoop]:
        """The loop reads real input for one `time`. After that it gets one batch from memory, again and again."""
        model = self._model

        def input_fn() -> Any:
            real = self._dataset().take((self._warmup + self.steps) * self._replicas)
            return real.concatenate(self._dataset().take(1).cache().repeat())

        checkpoint = restoring.chosen_or_newest(model, None)
        with graphs.new_graph(model), distribute.scope(self._strategy):
            spec, input_hooks, _ = graphs.build_graph(model, self._mode, input_fn, self._strategy)
            model.steps.maybe_warm_start(checkpoint)
            trains = self._mode == ModeKeys.TRAIN
            results = [] if trains else tf.nest.flatten(spec.predictions, expand_composites=True)
            restorer = restoring.Restorer(model, spec.scaffold)
            loop = StepLoop(
                results or [spec.train_op], [*input_hooks, *hooks], lambda: restorer.open(checkpoint), results=results
            )
            with contextlib.closing(loop):
                loop.start()
                yield loop


def _batch_size(batch: Any) -> tf.Tensor:
    for part in tf.nest.flatten(batch):
        if isinstance(part, tf.RaggedTensor):
            return part.nrows(tf.int32)
        if part.shape.rank != 0:
            return tf.shape(part)[0]
    raise ValueError("The dataset from input_fn holds only scalars. Batch it.")
