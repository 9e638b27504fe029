"""`Ftrl` keeps no variable for `beta`, which 1.15's checkpoints lack."""

import functools
from typing import Any

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)


@patch.wrap("tf_keras.src.optimizers.legacy.ftrl:Ftrl.__init__")
def _init(todays: Function, self: Any, /, *args: Any, **kwargs: Any) -> None:
    todays(self, *args, **kwargs)
    if type(self._hyper["beta"]) in (int, float):
        self._hyper["beta"] = functools.partial(float, self._hyper["beta"])  # A function gets no variable.
