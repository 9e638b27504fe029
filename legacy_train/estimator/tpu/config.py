"""The settings of a TPUEstimator."""

import re
from typing import Any, NamedTuple

from legacy_train._types import Opaque
from legacy_train.estimator import run_config


class InputPipelineConfig:
    """How input reaches a TPU's cores."""

    PER_SHARD_V1 = 1
    PER_HOST_V1 = 2
    PER_HOST_V2 = 3
    BROADCAST = 4
    SLICED = 5


def check_positive_integer(value: Any, name: str) -> None:
    if not isinstance(value, int):
        raise TypeError(f"{name} must be an int, not {value!r}.")
    if value <= 0:
        raise ValueError(f"{name} must be more than 0, not {value}.")


class _Fields(NamedTuple):
    iterations_per_loop: Opaque = 2
    num_shards: Opaque | None = None
    num_cores_per_replica: Opaque | None = None
    per_host_input_for_training: Opaque = True
    tpu_job_name: Opaque | None = None
    initial_infeed_sleep_secs: Opaque | None = None
    input_partition_dims: Opaque | None = None
    eval_training_input_configuration: Opaque = InputPipelineConfig.PER_HOST_V1
    experimental_host_call_every_n_steps: Opaque = 1
    experimental_allow_per_host_v2_parallel_get_next: Opaque = False
    experimental_feed_hook: Opaque | None = None


class TPUConfig(_Fields):
    """How a TPU would be used. Programs read it back; on a CPU or GPU it changes nothing, as in the original."""

    def __new__(cls, *args: Any, **kwargs: Any) -> "TPUConfig":
        config = super().__new__(cls, *args, **kwargs)
        if not re.fullmatch(r"[1-9]\d*[smh]?", str(config.iterations_per_loop)):
            raise ValueError(
                f"iterations_per_loop must be a count, or a time such as '60s', not {config.iterations_per_loop!r}."
            )
        if config.num_shards is not None:
            check_positive_integer(config.num_shards, "num_shards")
        per_host = config.per_host_input_for_training
        if isinstance(per_host, bool):
            per_host = InputPipelineConfig.PER_HOST_V1 if per_host else InputPipelineConfig.PER_SHARD_V1
        return config._replace(per_host_input_for_training=per_host)


class RunConfig(run_config.RunConfig):
    """A `RunConfig` that also carries a `TPUConfig`, and takes its master from an argument or a cluster resolver."""

    def __init__(
        self,
        tpu_config: TPUConfig | None = None,
        evaluation_master: str | None = None,
        master: str | None = None,
        cluster: Opaque | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if master is not None and cluster:
            raise ValueError("Give either master or cluster, not both.")
        self._tpu_config = tpu_config or TPUConfig()
        if self._tpu_config.tpu_job_name is None and self.service:
            self._tpu_config = self._tpu_config._replace(tpu_job_name=self.service.get("tpu_worker_job_name"))
        self._cluster = cluster
        if cluster or master is not None:
            self._master = cluster.master() if cluster else master
        if evaluation_master is not None:
            self._evaluation_master = evaluation_master
        elif not self._evaluation_master and self.task_type != "evaluator":
            self._evaluation_master = self._master

    @property
    def tpu_config(self) -> TPUConfig:
        return self._tpu_config

    @property
    def cluster(self) -> Opaque:
        return self._cluster

    def replace(self, **kwargs: Any) -> "RunConfig":
        tpu_config = kwargs.pop("tpu_config", self._tpu_config)
        changed: Any = super().replace(**kwargs)
        changed._tpu_config = tpu_config  # noqa: SLF001
        return changed
