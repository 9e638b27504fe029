"""A strategy's `run` was called `experimental_run_v2` in 1.15."""

from typing import Any

from tensorflow.python.distribute import distribute_lib


def _experimental_run_v2(self: Any, fn: Any, args: Any = (), kwargs: Any = None) -> Any:
    return self.run(fn, args, kwargs)


def apply() -> None:
    distribute_lib.StrategyBase.experimental_run_v2 = _experimental_run_v2
