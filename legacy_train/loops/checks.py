"""The check of a strategy that the loops share."""

from typing import Any

from legacy_train._tf.distribute import spans_machines


def check_one_machine(strategy: Any, caller: str) -> None:
    if strategy is not None and spans_machines(strategy):
        raise ValueError(f"{caller} runs on one machine, but the strategy has a cluster. Use MirroredStrategy.")
