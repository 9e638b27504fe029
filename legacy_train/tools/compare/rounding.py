"""Tells a real difference between two runs from one that rounding explains.

The second old run starts each step from weights that were nudged by a few roundings. How far that moves a result
shows how much rounding can matter to it.
"""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from legacy_train.tools.differences import gap

# One nudged run is only a rough measure of what rounding can do.
_MARGIN = 8
# A change that the nudge alters by this share is rounding and nothing else, as Adam's step on a zero gradient is.
_ALL_ROUNDING = 0.2


@dataclasses.dataclass(frozen=True)
class Sample:
    """One tensor at one step. The first three are Euclidean norms."""

    step: int
    size: float  # of what the old run computed: for a variable, its change in this step
    new: float  # of the new run's difference from that
    again: float  # of the nudged run's
    floor: float  # what storing the values in their type can lose, plus the absolute tolerance
    largest_new: float
    largest_again: float


@dataclasses.dataclass(frozen=True)
class Row:
    """A tensor over all steps. `first_step` is the first at which it really differs, if it does."""

    name: str
    old_to_new: float
    old_to_old: float
    first_step: int | None = None
    share: float | None = None  # the difference at that step, as a share of the old value
    is_rounding: bool = False  # beyond the tolerance, but no more than rounding explains
    mismatch: str | None = None

    @property
    def differs(self) -> bool:
        return self.first_step is not None


def _norm(values: np.ndarray) -> float:
    return float(np.linalg.norm(values[np.isfinite(values)]))


def sample(step: int, results: Sequence[np.ndarray], starts: Sequence[np.ndarray] | None, atol: float) -> Sample:
    """`results` are the old, the nudged and the new run's. With `starts`, the changes from those are compared."""
    old, again, new = results
    if old.dtype.kind not in "fc":  # integers and text must be equal
        to_new = gap(old, new, 0, 0).largest
        to_again = gap(old, again, 0, 0).largest
        return Sample(step, 0, to_new, to_again, 0, to_new, to_again)
    floor = 2 * float(np.finfo(old.dtype).eps) * _norm(old) + atol * math.sqrt(old.size)
    wide = np.promote_types(old.dtype, np.float64)
    old, again, new = (one.astype(wide) - (starts[index] if starts else 0) for index, one in enumerate(results))
    to_new = gap(old, new, 0, 0).largest
    return Sample(
        step=step,
        size=_norm(old),
        new=_norm(new - old) if math.isfinite(to_new) else math.inf,
        again=_norm(again - old),
        floor=floor,
        largest_new=to_new,
        largest_again=gap(old, again, 0, 0).largest,
    )


def judge(name: str, samples: Sequence[Sample], rtol: float) -> Row:
    # Over all steps, since a ReLU that tips over at one of them could as well have at another.
    noise = max((max(0, one.again - one.floor) / one.size for one in samples if one.size), default=0)
    beyond = [one for one in samples if one.new > one.floor + rtol * one.size]
    real = [
        one
        for one in beyond
        if math.isinf(one.new)
        or (
            noise < _ALL_ROUNDING and one.new > one.floor + rtol * one.size + _MARGIN * max(one.again, noise * one.size)
        )
    ]
    return Row(
        name,
        old_to_new=max(one.largest_new for one in samples),
        old_to_old=max(one.largest_again for one in samples),
        first_step=real[0].step if real else None,
        share=real[0].new / real[0].size if real and real[0].size else None,
        is_rounding=bool(beyond) and not real,
    )
