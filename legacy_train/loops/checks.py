"""Checks of the arguments that the loops share."""

import numbers
from typing import Any


def check_counts(least: int = 1, **counts: Any) -> None:
    for name, value in counts.items():
        if not isinstance(value, numbers.Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def check_one_machine(strategy: Any, caller: str) -> None:
    if strategy is not None and strategy.extended._in_multi_worker_mode():
        raise ValueError(f"{caller} runs on one machine, but the strategy has a cluster. Use MirroredStrategy.")
