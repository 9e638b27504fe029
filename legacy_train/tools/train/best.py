"""Follows one metric from cycle to cycle, for `--patience` and `--export_best`."""

import math
from collections.abc import Sequence
from typing import Any

from legacy_train._log import notes
from legacy_train.schedule import Cycle


def cycles_since_best(cycles: Sequence[Cycle], options: Any) -> int:
    """0 if the last cycle is better than all before it. NaN is worse than any number."""
    sign = -1 if options.best_is == "highest" else 1
    values = [sign * cycle.metrics.get(options.best_metric, math.nan) for cycle in cycles]
    values = [math.inf if math.isnan(value) else value for value in values]
    return len(values) - 1 - values.index(min(values))


def is_out_of_patience(cycles: Sequence[Cycle], options: Any) -> bool:
    if not options.patience or cycles_since_best(cycles, options) < options.patience:
        return False
    notes.info("Stopping, since %s has not improved in %d evaluations.", options.best_metric, options.patience)
    return True
