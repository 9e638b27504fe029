"""Weighs the replay here against the old release's steps."""

import collections
import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np

from legacy_train.tools.compare import rounding
from legacy_train.tools.compare.probe.arrays import Arrays
from legacy_train.tools.compare.rounding import Row
from legacy_train.tools.compare.runs import Run
from legacy_train.tools.wording import count

SAME, DIFFERENT, UNKNOWN = "same", "different", "cannot tell"
_MOST_NAMED = 5
# Metrics and predictions have no step to measure them by, so they get the rounding of a number near 1.
_RESULT_ATOL = 1e-6


@dataclasses.dataclass
class Comparison:
    """`reasons` begins with the diagnosis. `results` are those of evaluations, predictions and exports."""

    verdict: str
    reasons: list[str]
    loss: Row | None = None
    variables: Sequence[Row] = ()
    results: Sequence[Row] = ()
    inputs: Sequence[Row] = ()
    old_version: str | None = None

    @property
    def inputs_differ(self) -> bool:
        return any(row.differs or row.is_rounding for row in self.inputs)


def _rows(runs: Sequence[Run], folders: Sequence[str], atol: float, rtol: float) -> list[Row]:
    """One row for each name in these folders, which hold one step each."""
    samples: dict[str, list[rounding.Sample]] = collections.defaultdict(list)
    mismatches: dict[str, Row] = {}
    for step, folder in enumerate(folders, 1):
        sides = [run.arrays(folder) for run in runs]
        starts = [run.arrays(f"before/{step}") for run in runs] if folder.startswith("after/") else None
        for name in {**sides[0].files, **sides[2].files}:
            values = list(_read(name, sides))
            if mismatch := _mismatch(name, sides, values):
                mismatches.setdefault(name, Row(name, math.inf, 0, step, mismatch=mismatch))
            else:
                samples[name].append(rounding.sample(step, values, list(_read(name, starts)) if starts else None, atol))
    return [
        *mismatches.values(),
        *(rounding.judge(name, one, rtol) for name, one in samples.items() if name not in mismatches),
    ]


def _read(name: str, sides: Sequence[Arrays]) -> Iterator[np.ndarray]:
    """The old, the nudged and the new run's values. The old one stands in for a nudged one that does not fit it."""
    old, again, new = (side.read(name) if name in side.files else np.zeros(0) for side in sides)
    yield from (old, again if again.shape == old.shape else old, new)


def _mismatch(name: str, sides: Sequence[Arrays], values: Sequence[np.ndarray]) -> str | None:
    if name not in sides[0].files or name not in sides[2].files:
        return f"only in the {'old' if name in sides[0].files else 'new'} run"
    return None if values[0].shape == values[2].shape else f"{list(values[0].shape)} became {list(values[2].shape)}"


def _loss(runs: Sequence[Run], atol: float, rtol: float) -> Row | None:
    losses = [[step["loss"] for step in steps] for steps in zip(*(run.steps for run in runs))]
    samples = [
        rounding.sample(step, [np.array(loss, np.float32) for loss in three], None, atol)
        for step, three in enumerate(losses, 1)
        if None not in three
    ]
    return rounding.judge("loss", samples, rtol) if samples else None


def _with_settings(runs: Sequence[Run], steps: int, variables: list[Row], atol: float, rtol: float) -> list[Row]:
    """A replay overwrites a learning rate that is a variable, so each side's own value is compared first."""
    names = {name for step in runs[0].steps for name in step["settings"]}
    rows = _rows(runs, [f"settings/{step}" for step in range(1, steps + 1)], atol, rtol)
    differing = {row.name: row for row in rows if row.name in names and row.differs}
    return [differing.get(row.name, row) for row in variables]


def weigh(old: Run, again: Run, new: Run, atol: float, rtol: float, model_only: bool) -> Comparison:
    """With `model_only`, a difference in the input is reported but does not decide."""
    runs = (old, again, new)
    steps = min(len(run.steps) for run in runs)
    numbers = range(1, steps + 1)
    variables = _rows(runs, [f"after/{step}" for step in numbers], atol, rtol)
    comparison = Comparison(
        SAME,
        [],
        loss=_loss(runs, atol, rtol),
        variables=sorted(_with_settings(runs, steps, variables, atol, rtol), key=lambda row: row.name),
        results=_rows(runs, ["results"], max(atol, _RESULT_ATOL), rtol),
        inputs=_rows(runs, [f"input/{step}" for step in numbers], max(atol, _RESULT_ATOL), rtol),
        old_version=old.version,
    )
    comparison.verdict, diagnosis = _about_model(comparison, old, new)
    changed_input, about_input = _about_input(comparison, old)
    if changed_input and comparison.verdict == SAME and not model_only:
        comparison.verdict = DIFFERENT
        comparison.reasons = [about_input, diagnosis]
    else:
        comparison.reasons = [diagnosis, about_input]
    if comparison.results and not any(row.differs for row in comparison.results):
        kinds = " and the ".join(dict.fromkeys(row.name.split()[0] + "s" for row in comparison.results))
        comparison.reasons.append(f"The {kinds} agree, on {old.real_checkpoint or 'the checkpoint of those steps'}.")
    return comparison


def _about_model(comparison: Comparison, old: Run, new: Run) -> tuple[str, str]:
    rows = [*comparison.variables, *([comparison.loss] if comparison.loss else [])]
    if mismatched := [row for row in rows if row.mismatch]:
        return DIFFERENT, f"The models do not have the same variables: {_listed(mismatched)}."
    if len(old.steps) != len(new.steps):
        return DIFFERENT, f"The old run stopped after step {len(old.steps)}, and the new after {len(new.steps)}."
    if not all(np.isfinite(step["loss"] or 0) for step in old.steps):
        return UNKNOWN, "The old run's loss is not finite."
    differing = sorted((row for row in rows if row.differs), key=lambda row: (row.first_step, -(row.share or 0)))
    unfed = [row for row in comparison.inputs if row.mismatch and row.mismatch.startswith("only")]
    if differing and unfed:
        return UNKNOWN, f"The two sides' inputs do not line up, so the batches could not be replayed: {_listed(unfed)}."
    if differing and (ops := _other_draws(old, new)):
        return UNKNOWN, f"The step draws other random numbers here, in {ops}. Turn that randomness off, and try again."
    if differing:
        first = differing[0]
        size = "" if first.share is None else f", by {first.share:.2%}"
        others = f" In all: {_listed(differing)}." if len(differing) > 1 else ""
        return DIFFERENT, f"The first difference is at step {first.first_step}, in {first.name}{size}.{others}"
    noisy = [row for row in comparison.variables if row.is_rounding]
    if len(noisy) > len(comparison.variables) / 2 and any(row.old_to_old > 0.01 * row.old_to_new for row in noisy):
        return UNKNOWN, (
            "The two old runs differ from each other in most variables, so the step has randomness that cannot be "
            "replayed, as in a py_func. Turn it off, and try again."
        )
    if new.later_failure and not old.later_failure:
        return DIFFERENT, f"Training is the same, but the script then fails here alone: {new.later_failure}"
    if results := [row for row in comparison.results if row.differs]:
        return DIFFERENT, f"Training is the same, but these differ on the same checkpoint: {_listed(results)}."
    explained = f" Rounding explains what differs in {_listed(noisy)}." if noisy else ""
    return SAME, f"In {count(len(old.steps), 'step')}, every variable changed as it did on {old.version}.{explained}"


def _other_draws(old: Run, new: Run) -> str:
    pairs = ((ours["random_ops"], theirs["random_ops"]) for ours, theirs in zip(old.steps, new.steps))
    return ", ".join(sorted({op[0] for one, other in pairs for op in one + other if (op in one) != (op in other)}))


def _about_input(comparison: Comparison, old: Run) -> tuple[bool, str]:
    """Whether the input really changed, and a line on it."""
    if not comparison.inputs:
        return False, "The steps read no input."
    if not comparison.inputs_differ:
        return False, "The input gives the same batches."
    if any(step["is_shuffled"] for step in old.steps) or any(row.old_to_old for row in comparison.inputs):
        return (
            False,
            "The input comes in a random order, so it was not compared. Every run had the first one's batches.",
        )
    first = min((row for row in comparison.inputs if row.differs), key=lambda row: row.first_step or 0)
    return True, (
        f"The input differs, first in {first.name} at step {first.first_step}. "
        "To judge the model, every run had the first one's batches."
    )


def _listed(rows: Sequence[Row]) -> str:
    more = f" and {len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else ""
    return ", ".join(row.name for row in rows[:_MOST_NAMED]) + more
