"""`inspect.getargspec`, which Python 3.11 removed."""

from collections import namedtuple
from typing import Any

ArgSpec = namedtuple("ArgSpec", "args varargs keywords defaults")


def apply(inspect: Any) -> None:
    def getargspec(func: Any) -> ArgSpec:
        """A function's positional arguments. Unlike the original, it accepts annotations, which libraries now have."""
        full = inspect.getfullargspec(func)
        return ArgSpec(full.args, full.varargs, full.varkw, full.defaults)

    if not hasattr(inspect, "getargspec"):
        inspect.ArgSpec, inspect.getargspec = ArgSpec, getargspec
