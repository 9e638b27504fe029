"""Weighs the new run against two old ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from legacy_train.tools.compare.probe import Arrays
from legacy_train.tools.compare.runs import Run
from legacy_train.tools.differences import Gap, gap
from legacy_train.tools.wording import count

SAME, DIFFERENT, UNKNOWN = "same", "different", "cannot tell"
# Two runs give only a rough measure of chance, so a difference must be far beyond it.
_BEYOND_CHANCE = 100
_REPLAY_HINT = "--replay-input gives every run the first one's batches."


@dataclass
class Row:
    name: str
    new: Gap  # between the first old run and the new one
    old: Gap  # between the two old runs
    size: int = 0
    mismatch: str | None = None

    @property
    def is_beyond_chance(self) -> bool:
        is_measured = self.size > 1 or self.old.largest == 0
        return not self.new.tolerated and is_measured and self.new.largest > _BEYOND_CHANCE * self.old.largest


@dataclass
class Comparison:
    verdict: str
    reasons: list[str]
    loss: Row | None = None
    variables: tuple[Row, ...] = ()
    inputs_differ: bool = False


def _row(name: str, old: Any, again: Any, new: Any, atol: float, rtol: float) -> Row:
    if old is None or new is None:
        return Row(name, Gap(math.inf, False), Gap(0, True), 0, f"only in the {'new' if old is None else 'old'} run")
    reshaped = f"{list(old.shape)} became {list(new.shape)}" if old.shape != new.shape else None
    if old.dtype.kind in "fc":  # Rounding errors scale with a tensor's largest value, and not with each element.
        atol += rtol * float(np.abs(old[np.isfinite(old)]).max(initial=0))
    else:
        atol = 0
    between_old = Gap(math.inf, False) if again is None else gap(old, again, atol, 0)
    return Row(name, gap(old, new, atol, 0), between_old, old.size, reshaped)


def _rows(old: Arrays, again: Arrays, new: Arrays, atol: float, rtol: float) -> list[Row]:
    rows = []
    for name in {**old.files, **new.files}:
        first, second, third = (arrays.read(name) if name in arrays.files else None for arrays in (old, again, new))
        rows.append(_row(name, first, second, third, atol, rtol))
    return rows


def weigh(old: Run, again: Run, new: Run, atol: float, rtol: float, replayed: bool) -> Comparison:
    loss = _row("loss", np.array(old.losses), np.array(again.losses), np.array(new.losses), atol, rtol)
    variables = sorted(_rows(old.final, again.final, new.final, atol, rtol), key=lambda row: row.name)
    batches = _rows(old.batches, again.batches, new.batches, atol, rtol)
    unsteady = next((row.name for row in batches if not row.old.tolerated), None)
    changed = next((row.name for row in batches if not row.new.tolerated), None)
    notes = []
    if unsteady:
        notes.append(f"The input batches differ between the two old runs, first in {unsteady}. Seed the input.")
    elif changed:
        notes.append(
            f"The input batches differ between old and new, first in {changed}. "
            "A seeded shuffle can do that, and so can a change in the input's own code."
        )
    inputs_differ = bool(notes)
    if inputs_differ:
        notes.append("Every run trained on the first one's batches." if replayed else _REPLAY_HINT)

    rows = [loss, *variables]
    verdict, reason = _decide(rows, old, new, inputs_differ and not replayed)
    return Comparison(verdict, [reason, *notes], loss, tuple(variables), inputs_differ)


def _decide(rows: list[Row], old: Run, new: Run, trained_on_other_input: bool) -> tuple[str, str]:
    mismatched = [row for row in rows[1:] if row.mismatch]
    if mismatched:
        return DIFFERENT, f"The models do not have the same variables: {_listed(mismatched)}."
    if trained_on_other_input:
        return UNKNOWN, "The runs did not train on the same input."
    if len(old.losses) != len(new.losses):
        return DIFFERENT, f"The old run stopped after step {len(old.losses)}, and the new after {len(new.losses)}."
    if not np.isfinite(old.losses).all():
        return UNKNOWN, "The old run's loss is not finite."
    is_random = any(not row.old.tolerated for row in rows)
    differing = [row for row in rows if not row.new.tolerated]
    if not differing and not is_random:
        return SAME, f"After {count(len(old.losses), 'step')}, each loss and variable is within the tolerance."
    draws_other_numbers = bool(old.random_ops and new.random_ops) and old.random_ops != new.random_ops
    real = [row for row in differing if not is_random or row.is_beyond_chance]
    if real and not draws_other_numbers:
        return DIFFERENT, f"Beyond the tolerance, and not by chance: {_listed(real)}."
    if is_random:
        return UNKNOWN, (
            "The script is random: its two old runs differ from each other. "
            "Give its random ops, such as dropout, a `seed=` each, or turn them off."
        )
    return UNKNOWN, (
        f"The step draws random numbers ({old.random_ops[0][0]}) from seeds that differ between the releases, "
        "as those derived from a graph seed do. Give each such op its own `seed=`, or turn it off."
    )


def _listed(rows: list[Row]) -> str:
    return ", ".join(row.name for row in rows[:5]) + (f" and {len(rows) - 5} more" if len(rows) > 5 else "")
