"""Speed, memory, and which of input and compute is the slower."""

import dataclasses
import resource
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from legacy_train._types import KerasModel
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.run_config import RunConfig
from legacy_train.measure.workload import Workload, workload
from legacy_train.runtime.step_loop import StepLoop

_PERCENTILES = (50, 90, 99)


@dataclasses.dataclass(frozen=True)
class Benchmark:
    """`input_seconds` and `compute_seconds` are the means for a step of the input alone and of the model alone.

    `peak_memory_bytes` is the most main memory that the process has held since it started.
    """

    examples: int
    step_seconds: list[float] = dataclasses.field(repr=False)
    input_seconds: float
    compute_seconds: float
    peak_memory_bytes: int

    @property
    def examples_per_second(self) -> float:
        return self.examples / sum(self.step_seconds)

    @property
    def percentiles(self) -> dict[int, float]:
        """The seconds of a step, at the percentiles 50, 90 and 99."""
        return dict(zip(_PERCENTILES, np.percentile(self.step_seconds, _PERCENTILES).tolist()))

    @property
    def bottleneck(self) -> str:
        """Either "input" or "compute"."""
        return "input" if self.input_seconds > self.compute_seconds else "compute"

    def __str__(self) -> str:
        times = ", ".join(f"p{rank} {seconds * 1e3:.3g} ms" for rank, seconds in self.percentiles.items())
        return (
            f"{self.examples_per_second:,.0f} examples a second; a step: {times}\n"
            f"Peak memory: {self.peak_memory_bytes / 2**20:,.0f} MiB\n"
            f"Bottleneck: {self.bottleneck} "
            f"(input alone {self.input_seconds * 1e3:.3g} ms, compute alone {self.compute_seconds * 1e3:.3g} ms)"
        )


def benchmark_model(
    model: Estimator | KerasModel,
    input_fn: Callable[..., Any],
    mode: str = "train",
    *,
    steps: int = 100,
    warmup_steps: int = 10,
    config: RunConfig | None = None,
) -> Benchmark:
    """Times an Estimator or a `tf_keras` model, in the mode "train" or "predict", and changes neither.

    `input_fn` returns a dataset of batches, which is repeated. `config` gives a Keras model its strategy and session.
    """
    with workload(model, input_fn, mode, steps, warmup_steps, config) as work:
        input_alone = work.input_alone()
        with work.running() as loop:
            return measured(work, loop, *input_alone)


def measured(work: Workload, loop: StepLoop, input_seconds: list[float], examples: int) -> Benchmark:
    together, compute = work.time(loop.advance), work.time(loop.advance)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Benchmark(examples, together, float(np.mean(input_seconds)), float(np.mean(compute)), peak)
