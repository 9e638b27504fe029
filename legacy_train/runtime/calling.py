"""Calls users' functions with only the optional arguments that they name."""

import inspect
from collections.abc import Callable, Collection
from typing import Any

from legacy_train._tf.functions import fn_args

__all__ = ["call_with_accepted", "fn_args", "forwarding"]


def call_with_accepted(function: Callable[..., Any], **offered: Any) -> Any:
    accepted = fn_args(function)
    return function(**{name: value for name, value in offered.items() if name in accepted})


def forwarding(
    wrapper: Callable[..., Any], wrapped: Callable[..., Any], without: Collection[str]
) -> Callable[..., Any]:
    """Makes `wrapper(**arguments)` seem to take the arguments of `wrapped`, less those that it supplies itself."""
    declared = inspect.signature(wrapped).parameters
    names = [name for name in fn_args(wrapped) if name not in without and name in declared]
    parameters = [declared[name].replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    parameters.sort(key=lambda parameter: parameter.default is not parameter.empty)
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return wrapper
