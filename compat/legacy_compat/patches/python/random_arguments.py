"""`random.randint(1, 1e9)` and `random.sample(a_set, k)`, which Python 3.12 and 3.11 refuse.

Old projects make both calls, and tf-keras before 2.20 makes the first whenever it seeds an initializer.
"""

import functools
import sys
from collections.abc import Set
from typing import Any


def _whole(value: Any) -> Any:
    return int(value) if getattr(value, "is_integer", bool)() else value


def _taking_whole_floats(method: Any) -> Any:
    @functools.wraps(method)
    def lenient(self: Any, *args: Any, **kwargs: Any) -> int:
        try:
            return method(self, *args, **kwargs)
        except TypeError:
            return method(self, *map(_whole, args), **{name: _whole(value) for name, value in kwargs.items()})

    return lenient


def _taking_sets(method: Any) -> Any:
    @functools.wraps(method)
    def lenient(self: Any, population: Any, *args: Any, **kwargs: Any) -> list[Any]:
        return method(self, tuple(population) if isinstance(population, Set) else population, *args, **kwargs)

    return lenient


def apply(random: Any) -> None:
    wrappers = {"sample": _taking_sets}
    if sys.version_info >= (3, 12):
        wrappers.update(randrange=_taking_whole_floats, randint=_taking_whole_floats)
    for name, wrap in wrappers.items():
        setattr(random.Random, name, wrap(getattr(random.Random, name)))
        setattr(random, name, getattr(random._inst, name))
