"""What can be asked of a checkpoint. Each function returns the data that `--json` prints."""

import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from legacy_train.tools import differences
from legacy_train.tools.checkpoint.stored import Stored, Unreadable, free_prefix
from legacy_train.tools.errors import UsageError
from legacy_train.tools.wording import count

HARMLESS_CHANGES = ("equal", "tolerated", "not compared")


def listing(source: str) -> dict[str, Any]:
    stored = Stored(source)
    variables = [
        {"name": name, "shape": shape, "dtype": stored.dtypes[name].name} for name, shape in stored.shapes.items()
    ]
    return {"checkpoint": stored.prefix, "step": stored.step(), "variables": variables}


def diff(source: str, other: str, atol: float, rtol: float, ignored: Sequence[re.Pattern[str]]) -> dict[str, Any]:
    """`variables` holds those that are not exactly equal, and `compared` counts all."""
    first = Stored(source)
    second = Stored(other)
    names = [name for name in sorted({*first.shapes, *second.shapes}) if not any(p.search(name) for p in ignored)]
    if not names:
        raise UsageError("no variable is left to compare. Check --ignore.")
    rows = [{"name": name, **_change(name, first, second, atol, rtol)} for name in names]
    return {
        "first": first.prefix,
        "second": second.prefix,
        "same": all(row["change"] in HARMLESS_CHANGES for row in rows),
        "largest_difference": max(row.get("largest_difference", 0.0) for row in rows),
        "variables": [row for row in rows if row["change"] != "equal"],
        "compared": len(rows),
    }


def _change(name: str, first: Stored, second: Stored, atol: float, rtol: float) -> dict[str, Any]:
    if name not in second.shapes:
        return {"change": "missing", "detail": f"{first.shapes[name]}, only in the first"}
    if name not in first.shapes:
        return {"change": "added", "detail": f"{second.shapes[name]}, only in the second"}
    if first.shapes[name] != second.shapes[name]:
        return {"change": "reshaped", "detail": f"{first.shapes[name]} -> {second.shapes[name]}"}
    if first.dtypes[name] != second.dtypes[name]:
        return {"change": "retyped", "detail": f"{first.dtypes[name].name} -> {second.dtypes[name].name}"}
    if first.is_opaque(name):
        return {"change": "not compared", "detail": "a variant, such as an input's position"}
    gap = differences.gap(first.read(name), second.read(name), atol, rtol)
    change = "changed" if not gap.tolerated else "tolerated" if gap.largest else "equal"
    return {"change": change, "detail": f"by up to {gap.largest:.6g}", "largest_difference": gap.largest}


def rename(source: str, target: str, rules: list[list[str]], dry_run: bool) -> dict[str, Any]:
    stored = Stored(source)
    renamed = _new_names(stored, rules)
    prefix = free_prefix(target, os.path.basename(stored.prefix))
    if not dry_run:
        stored.copy_renamed(prefix, renamed)
    return {"checkpoint": prefix, "written": not dry_run, "renamed": renamed}


def _new_names(stored: Stored, rules: list[list[str]]) -> dict[str, str]:
    names = {name: name for name in stored.variable_names()}
    for pattern, text in rules:
        try:
            if not any(re.search(pattern, name) for name in names.values()):
                raise UsageError(f"{pattern!r} matches no variable. `legacy-train checkpoint list` shows their names.")
            names = {old: re.sub(pattern, text, name) for old, name in names.items()}
        except (re.error, IndexError) as error:
            raise UsageError(f"--replace {pattern!r} {text!r} is not valid: {error}.") from None
    owners: dict[str, str] = {}
    for old, new in names.items():
        if not new:
            raise UsageError(f"{old} would have an empty name.")
        if owners.setdefault(new, old) != old:
            raise UsageError(f"{owners[new]} and {old} would both be named {new}.")
    return {old: new for old, new in names.items() if old != new}


def verify(source: str) -> dict[str, Any]:
    try:
        stored = Stored(source)
    except Unreadable as error:
        return {"checkpoint": source, "ok": False, "faults": [{"name": None, "fault": str(error)}], "tensors": 0}
    faults = [{"name": name, "fault": fault} for name in stored.shapes if (fault := _fault(stored, name))]
    return {"checkpoint": stored.prefix, "ok": not faults, "faults": faults, "tensors": len(stored.shapes)}


def _fault(stored: Stored, name: str) -> str | None:
    try:
        value = stored.read(name)
    except Unreadable as error:
        return str(error)
    dtype = stored.dtypes[name]
    if not (dtype.is_floating or dtype.is_complex):
        return None
    bad = np.size(value) - np.count_nonzero(np.isfinite(value))
    return f"{name} has NaN or infinity in {bad:,} of {count(np.size(value), 'value')}" if bad else None
