"""Calls users' functions with only the optional arguments that they name."""

from collections.abc import Callable
from typing import Any

from legacy_train.runtime.tf_private import fn_args

__all__ = ["call_with_accepted", "fn_args"]


def call_with_accepted(function: Callable[..., Any], **offered: Any) -> Any:
    accepted = fn_args(function)
    return function(**{name: value for name, value in offered.items() if name in accepted})
