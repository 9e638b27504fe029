"""The Estimator: a thin front on training, evaluation, prediction and export."""

import copy
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train import warm_start
from legacy_train._checks import check_limits
from legacy_train._log import log
from legacy_train._types import Array, Params, Path
from legacy_train.cluster import placement
from legacy_train.engine import predict, train
from legacy_train.engine.model import InputFn, Memory
from legacy_train.estimator.job_specs import checked_listeners
from legacy_train.estimator.old_steps import OldSteps, describe
from legacy_train.estimator.run_config import RunConfig
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys, checked_hooks
from legacy_train.runtime import sessions
from legacy_train.runtime.calling import fn_args
from legacy_train.storage import checkpoints, files
from legacy_train.warm_start import WarmStartSettings

__all__ = ["Estimator", "WarmStartSettings"]

_MODEL_FN_ARGUMENTS = ("features", "labels", "mode", "params", "config")
# The methods that each public one goes through, and that a graph or a session kept between calls would leave out.
_LOOP_METHODS = {
    "train": "_train_model _train_model_default _train_model_distributed _actual_train_model_distributed "
    "_train_with_estimator_spec",
    "evaluate": "_actual_eval _evaluate_build_graph _evaluate_run _call_model_fn_eval _call_model_fn_eval_distributed",
    "predict": "",
}
_Memory = Memory  # the path under which pickles from earlier releases hold it


class Estimator(OldSteps):
    """Trains, evaluates, runs and exports the model that `model_fn` builds, keeping its state in `model_dir`.

    `model_fn` takes `features` and any of `labels`, `mode`, `params` and `config`, and returns an `EstimatorSpec`.
    An `input_fn` takes any of `mode`, `params`, `config` and `input_context`. Each call builds a new graph from
    the two. `warm_start_from` is a checkpoint, a folder, a SavedModel or `WarmStartSettings`.
    """

    def __init__(
        self,
        model_fn: Callable[..., EstimatorSpec],
        model_dir: Path | None = None,
        config: RunConfig | None = None,
        params: Params | None = None,
        warm_start_from: Path | WarmStartSettings | None = None,
    ) -> None:
        check_model_fn(model_fn, params)
        self._warm_start_settings = warm_start.settings_from(warm_start_from)
        self._config = completed_config(RunConfig() if config is None else config, model_dir)
        self._model_dir = str(self._config.model_dir)
        if config is None:
            log.info("Using default config.")
        log.info("Using config: %s", vars(self._config))
        self._session_config = self._config.session_config
        self._train_distribution = self._config.train_distribute
        self._eval_distribution = self._config.eval_distribute
        self._device_fn = placement.device_fn(self._config)
        self._model_fn = model_fn
        self._params: Any = copy.deepcopy({} if params is None else params)
        self._memory = Memory()

    @property
    def model_dir(self) -> str:
        return self._model_dir

    @property
    def config(self) -> RunConfig:
        return copy.copy(self._config)

    @property
    def params(self) -> Params:
        return copy.deepcopy(self._params)

    @property
    def model_fn(self) -> Callable[..., EstimatorSpec]:
        """The model as a function of features, labels, mode and config, with `params` bound."""

        def bound_model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
            return self._call_model_fn(features, labels, mode, config)

        return bound_model_fn

    def train(
        self,
        input_fn: InputFn,
        hooks: Iterable[Any] | None = None,
        steps: int | None = None,
        max_steps: int | None = None,
        saving_listeners: Iterable[Any] | None = None,
    ) -> "Estimator":
        """Trains for `steps` more steps, or up to the global step `max_steps`, or until the input ends."""
        if steps is not None and max_steps is not None:
            raise ValueError("Give either steps or max_steps, not both.")
        check_limits(steps=steps, max_steps=max_steps)
        all_hooks = [*checked_hooks(hooks), *self._convert_train_steps_to_hooks(steps, max_steps)]
        listeners = list(checked_listeners(saving_listeners))
        model = describe(self)
        if train.has_reached(model, max_steps):
            train.skip(model, max_steps)
        else:
            with train.entered(model):
                self._train_model(input_fn, all_hooks, listeners)
        return self

    def evaluate(
        self,
        input_fn: InputFn,
        steps: int | None = None,
        hooks: Iterable[Any] | None = None,
        checkpoint_path: Path | None = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """The metrics, `loss` and `global_step` over `steps` batches or the whole input, also written to `eval_dir`."""
        return self._actual_eval(
            input_fn,
            strategy=self._eval_distribution,
            steps=steps,
            hooks=hooks,
            checkpoint_path=checkpoint_path,
            name=name,
        )

    def predict(
        self,
        input_fn: InputFn,
        predict_keys: Iterable[Any] | None = None,
        hooks: Iterable[Any] | None = None,
        checkpoint_path: Path | None = None,
        yield_single_examples: bool = True,
    ) -> Iterator[Any]:
        """Yields the prediction for each example, or for each batch. Nothing runs until the first is asked for."""
        return predict.predict(
            describe(self),
            input_fn,
            keys=predict_keys,
            hooks=checked_hooks(hooks),
            checkpoint_path=checkpoint_path,
            single_examples=yield_single_examples,
        )

    def export_saved_model(
        self,
        export_dir_base: Path,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Mapping[Any, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Path | None = None,
        experimental_mode: str = ModeKeys.PREDICT,
    ) -> bytes:
        """Writes a SavedModel into a new folder under `export_dir_base`, named by the time, and returns its path."""
        receivers = {experimental_mode: serving_input_receiver_fn}
        return self._export_all_saved_models(
            export_dir_base,
            receivers,
            assets_extra=assets_extra,
            as_text=as_text,
            checkpoint_path=checkpoint_path,
            strip_default_attrs=True,
        )

    def export_savedmodel(
        self,
        export_dir_base: Path,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Mapping[Any, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Path | None = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """The older form of `export_saved_model`, which by default keeps ops' default attributes."""
        receivers = {ModeKeys.PREDICT: serving_input_receiver_fn}
        return self._export_all_saved_models(
            export_dir_base,
            receivers,
            assets_extra=assets_extra,
            as_text=as_text,
            checkpoint_path=checkpoint_path,
            strip_default_attrs=strip_default_attrs,
        )

    def experimental_export_all_saved_models(
        self,
        export_dir_base: Path,
        input_receiver_fn_map: Mapping[str, Callable[[], Any]],
        assets_extra: Mapping[Any, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Path | None = None,
    ) -> bytes:
        """Writes one SavedModel with a graph for each mode in `input_receiver_fn_map`."""
        return self._export_all_saved_models(
            export_dir_base,
            input_receiver_fn_map,
            assets_extra=assets_extra,
            as_text=as_text,
            checkpoint_path=checkpoint_path,
            strip_default_attrs=True,
        )

    def eval_dir(self, name: str | None = None) -> str:
        return os.path.join(self._model_dir, f"eval_{name}" if name else "eval")

    def latest_checkpoint(self) -> str | None:
        return checkpoints.latest(self._model_dir)

    def get_variable_names(self) -> list[str]:
        return self._read(lambda reader: sorted(reader.get_variable_to_shape_map()))

    def get_variable_value(self, name: str) -> Array:
        return self._read(lambda reader: reader.get_tensor(name.removesuffix(":0")))

    def _read(self, use: Callable[[Any], Any]) -> Any:
        def read(checkpoint: str | None) -> Any:
            if checkpoint is None:
                raise ValueError(f"There is no checkpoint in {self._model_dir}. Train first.")
            return use(tf.train.NewCheckpointReader(checkpoint))

        return checkpoints.use_newest_whole(self._model_dir, read)


def has_own_loop(estimator: Estimator, method: str) -> bool:
    """Whether a subclass or a script has replaced the public `method`, or one of the steps that it goes through."""
    return any(
        getattr(getattr(estimator, name), "__func__", None) is not getattr(Estimator, name)
        for name in (method, *_LOOP_METHODS[method].split())
    )


def check_model_fn(model_fn: Any, params: Any) -> None:
    if model_fn is None:
        raise ValueError("An Estimator needs a model_fn.")
    if not callable(model_fn):
        raise TypeError(f"model_fn must be a function, not {model_fn!r}.")
    arguments = [name for name in fn_args(model_fn) if name != "self"]
    unknown = [name for name in arguments if name not in _MODEL_FN_ARGUMENTS]
    if "features" not in arguments or unknown:
        raise ValueError(
            f"model_fn takes ({', '.join(arguments)}). It must take `features`, and may take only "
            f"{', '.join(_MODEL_FN_ARGUMENTS[1:])} besides."
        )
    if params is not None and "params" not in arguments:
        raise ValueError("The Estimator was given params, but its model_fn has no `params` argument.")


def completed_config(config: Any, model_dir: Any) -> RunConfig:
    """The config with a model_dir and a session_config."""
    if not isinstance(config, RunConfig):
        raise ValueError(f"config must be a RunConfig, not {config!r}.")
    model_dir = config.model_dir if model_dir is None else files.as_text(model_dir)
    if config.model_dir not in (None, model_dir):
        raise ValueError(f"model_dir is {model_dir}, but the RunConfig says {config.model_dir}. Give one of them.")
    if model_dir and files.is_local(model_dir) and set("*?[") & set(model_dir):
        raise ValueError(f"TensorFlow cannot restore from {model_dir}: it reads *, ? and [ as a pattern. Rename it.")
    if not model_dir:
        model_dir = tempfile.mkdtemp()
        log.warning("No model_dir was given, so the model goes into the temporary folder %s.", model_dir)
    session_config = sessions.default_config() if config.session_config is None else config.session_config
    return RunConfig.replace(config, model_dir=model_dir, session_config=session_config)
