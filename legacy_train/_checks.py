"""Checks of numeric arguments. Each keyword is an argument's name, which the error repeats."""

import numbers
from typing import Any


def check_whole(least: int, **values: Any) -> None:
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def check_limits(**limits: Any) -> None:
    """Old scripts give limits such as 1e6, so these need not be integers."""
    for name, limit in limits.items():
        if limit is not None and limit <= 0:
            raise ValueError(f"{name} must be more than 0, or None for no limit, not {limit}.")
