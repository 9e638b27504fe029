"""`learn_runner`: makes an experiment, and plays this task's part in it."""

from collections.abc import Callable
from typing import Any

from legacy_compat.contrib.learn.experiment import Experiment
from legacy_compat.contrib.learn.run_config import RunConfig
from legacy_train import estimator as core

_SCHEDULES = {"master": "train_and_evaluate", "chief": "train_and_evaluate", "ps": "run_std_server", "worker": "train"}


def _default_schedule(config: Any) -> str:
    jobs = config.cluster_spec.as_dict().values() if config and config.cluster_spec else ()
    if sum(map(len, jobs)) <= 1:
        return "train_and_evaluate"
    if config.task_type not in _SCHEDULES:
        raise ValueError(f"A task of type {config.task_type!r} has no default schedule. Give one.")
    return _SCHEDULES[config.task_type]


def _experiment_for(experiment_fn: Callable[..., Any], run_config: Any, hparams: Any) -> Any:
    if not isinstance(run_config, core.RunConfig):
        raise ValueError(f"run_config must be a RunConfig, not {run_config!r}.")
    if not run_config.model_dir:
        raise ValueError("run_config needs a model_dir.")
    expected = run_config.uid() if isinstance(run_config, RunConfig) else None
    experiment = experiment_fn(run_config, hparams)
    if isinstance(experiment, Experiment) and expected is not None:
        used = experiment.estimator.config
        if not isinstance(used, RunConfig) or used.uid() != expected:
            raise RuntimeError(
                "experiment_fn must give its estimator the run_config that it gets, or a replace() of it."
            )
    return experiment


def run(
    experiment_fn: Callable[..., Experiment],
    output_dir: str | None = None,
    schedule: str | None = None,
    run_config: Any = None,
    hparams: Any = None,
) -> Any:
    """Calls the method `schedule` of the experiment, by default the one for this task's role."""
    if bool(output_dir) == (run_config is not None) or (hparams is not None and run_config is None):
        raise ValueError("Give either output_dir, or run_config with any hparams.")
    if not callable(experiment_fn):
        raise TypeError(f"experiment_fn must be a function, not {experiment_fn!r}.")
    if run_config is None:
        experiment = experiment_fn(output_dir=output_dir)
    else:
        experiment = _experiment_for(experiment_fn, run_config, hparams)
    if not isinstance(experiment, Experiment):
        raise TypeError(f"experiment_fn must return an Experiment, not {experiment!r}.")
    schedule = schedule or _default_schedule(run_config or experiment.estimator.config)
    if not hasattr(experiment, schedule):
        raise ValueError(f"An Experiment has no schedule {schedule!r}. Try train, evaluate or train_and_evaluate.")
    if not callable(getattr(experiment, schedule)):
        raise TypeError(f"The schedule {schedule!r} is not a method of the Experiment.")
    return getattr(experiment, schedule)()
