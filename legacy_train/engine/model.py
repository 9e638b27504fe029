"""All that the engine knows about a model."""

import collections
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.engine.spec import Spec
from legacy_train.runtime.graph_files import GraphFiles
from legacy_train.runtime.threads import ThreadChoice, ThreadPreference
from legacy_train.warm_start import WarmStartSettings

InputFn = Callable[..., Any]
Hooks = list[tf.train.SessionRunHook]


@dataclasses.dataclass
class Memory:
    """What one call leaves for the next. None of it changes a result."""

    threads: dict[str, ThreadPreference] = dataclasses.field(
        default_factory=lambda: collections.defaultdict(ThreadPreference)
    )
    graph_files: GraphFiles = dataclasses.field(default_factory=GraphFiles)
    has_trained: bool = False

    def is_first_training(self) -> bool:
        """True the first time that it is asked."""
        is_first = not self.has_trained
        self.has_trained = True
        return is_first


@dataclasses.dataclass(frozen=True)
class Steps:
    """The functions from which the engine builds a graph. A subclass of `Estimator` may have overridden any."""

    create_global_step: Callable[[tf.Graph], tf.Variable]
    # Each takes an input_fn and a mode.
    call_input_fn: Callable[..., Any]
    features_and_labels: Callable[[InputFn, str], tuple[Any, Any, Hooks]]
    features: Callable[[InputFn, str], tuple[Any, Hooks]]
    iterator: Callable[[InputFn, str, Any], tuple[Any, Hooks]]
    # Takes the features, the labels and the mode.
    call_model_fn: Callable[[Any, Any, str], Spec]
    maybe_warm_start: Callable[[str | None], None]
    choose_predictions: Callable[[Any, Any], Any]
    batch_length: Callable[[Mapping[Any, Any]], int]


@dataclasses.dataclass(frozen=True)
class Model:
    model_dir: str
    config: Any  # a RunConfig
    session_config: tf.ConfigProto
    device_fn: Callable[[tf.Operation], str] | None
    train_strategy: Any
    eval_strategy: Any
    warm_start: WarmStartSettings | None
    steps: Steps
    memory: Memory

    def thread_choice(self, mode: str, master: str) -> ThreadChoice:
        return ThreadChoice(self.memory.threads[mode], self.session_config, master)
