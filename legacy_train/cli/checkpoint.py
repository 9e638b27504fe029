"""`legacy-train checkpoint`: lists, compares, renames and verifies checkpoints."""

import argparse
import math
import os
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from legacy_train.cli import differences, printing
from legacy_train.cli.errors import UsageError

if TYPE_CHECKING:
    from legacy_train.cli.stored import Stored

_SOURCE = "a prefix such as model.ckpt-100, any one of its files, a model folder, or a SavedModel"


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="legacy-train checkpoint", description=f"A CHECKPOINT is {_SOURCE}.")
    actions = parser.add_subparsers(required=True, metavar="{list,diff,rename,verify}")

    def action(name: str, run: Any, summary: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary)
        added.add_argument("source", metavar="CHECKPOINT", help=_SOURCE)
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        added.set_defaults(run=run)
        return added

    action("list", _list, "Show the names, shapes and types, and the step.")
    diff = action("diff", _diff, "Show what differs. The exit status is 1 if anything does, beyond the tolerance.")
    diff.add_argument("other", metavar="OTHER", help="the checkpoint to compare it with")
    diff.add_argument("--atol", "--tolerance", type=differences.tolerance, default=0.0, help="absolute (default 0)")
    diff.add_argument("--rtol", type=differences.tolerance, default=0.0, help="relative to the first (default 0)")
    diff.add_argument(
        "--ignore", type=_pattern, action="append", default=[], metavar="REGEX", help="leave out names that match"
    )
    rename = action("rename", _rename, "Write a new checkpoint in which variables have other names.")
    rename.add_argument("target", metavar="NEW", help="a new prefix, or a folder for it")
    rename.add_argument(
        "--replace",
        nargs=2,
        action="append",
        required=True,
        metavar=("REGEX", "TEXT"),
        help=r"as re.sub does, so TEXT may hold \1. Several apply in order",
    )
    rename.add_argument("--dry-run", action="store_true", help="show the new names, and write nothing")
    action("verify", _verify, "Read every tensor. The exit status is 1 if one is unreadable, NaN or infinite.")
    return parser


def _report(options: argparse.Namespace, data: dict[str, Any], lines: list[str]) -> None:
    if options.json:
        printing.show_json(data)
    else:
        printing.show(lines)


def _open(source: str) -> "Stored":
    from legacy_train.cli.stored import Stored

    return Stored(source)


def _list(options: argparse.Namespace) -> int:
    stored = _open(options.source)
    rows = [(name, shape, stored.dtypes[name].name) for name, shape in stored.shapes.items()]
    step, values = stored.step(), sum(map(math.prod, stored.shapes.values()))
    summary = f"{printing.count(len(rows), 'tensor')}, {printing.count(values, 'value')}"
    _report(
        options,
        {
            "checkpoint": stored.prefix,
            "step": step,
            "variables": [dict(zip(("name", "shape", "dtype"), row)) for row in rows],
        },
        [*printing.table(rows), f"{stored.prefix}: {summary}, {'no step' if step is None else f'step {step}'}"],
    )
    return 0


def _change(name: str, first: "Stored", second: "Stored", options: argparse.Namespace) -> dict[str, Any]:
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
    gap = differences.gap(first.read(name), second.read(name), options.atol, options.rtol)
    change = "changed" if not gap.tolerated else "tolerated" if gap.largest else "equal"
    return {"change": change, "detail": f"by up to {gap.largest:.6g}", "largest_difference": gap.largest}


def _diff(options: argparse.Namespace) -> int:
    first, second = _open(options.source), _open(options.other)
    names = [
        name for name in sorted({*first.shapes, *second.shapes}) if not any(p.search(name) for p in options.ignore)
    ]
    if not names:
        raise UsageError("no variable is left to compare. Check --ignore.")
    rows = [{"name": name, **_change(name, first, second, options)} for name in names]
    failed = sum(row["change"] not in ("equal", "tolerated", "not compared") for row in rows)
    largest = max(row.get("largest_difference", 0.0) for row in rows)
    rows = [row for row in rows if row["change"] != "equal"]
    _report(
        options,
        {
            "first": first.prefix,
            "second": second.prefix,
            "same": not failed,
            "largest_difference": largest,
            "variables": rows,
        },
        [
            *printing.table((row["change"], row["name"], row["detail"]) for row in rows),
            f"Differing: {failed} of {printing.count(len(names), 'tensor')}. Largest difference: {largest:.6g}.",
        ],
    )
    return 1 if failed else 0


def _new_names(stored: "Stored", rules: list[list[str]]) -> dict[str, str]:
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


def _rename(options: argparse.Namespace) -> int:
    stored = _open(options.source)
    renamed, target = _new_names(stored, options.replace), stored.free_prefix(options.target)
    if not options.dry_run:
        stored.copy_renamed(target, renamed)
    outcome = (
        f"{'Would write' if options.dry_run else 'Wrote'} {target}, with {printing.count(len(renamed), 'new name')}."
    )
    _report(
        options,
        {"checkpoint": target, "written": not options.dry_run, "renamed": renamed},
        [*printing.table((old, "->", new) for old, new in renamed.items()), outcome],
    )
    return 0


def _fault(stored: "Stored", name: str) -> str | None:
    value, dtype = stored.read(name), stored.dtypes[name]
    if not (dtype.is_floating or dtype.is_complex):
        return None
    bad = np.size(value) - np.count_nonzero(np.isfinite(value))
    return f"{name} has NaN or infinity in {bad:,} of {printing.count(np.size(value), 'value')}" if bad else None


def _verify(options: argparse.Namespace) -> int:
    from legacy_train.cli.stored import Unreadable

    faults: list[dict[str, str | None]] = []
    try:
        stored = _open(options.source)
        prefix, names = stored.prefix, list(stored.shapes)
    except Unreadable as error:
        prefix, names = options.source, []
        faults.append({"name": None, "fault": str(error)})
    for name in names:
        try:
            fault = _fault(stored, name)
        except Unreadable as error:
            fault = str(error)
        if fault:
            faults.append({"name": name, "fault": fault})
    outcome = printing.count(len(faults), "fault") if faults else f"{len(names):,} tensors, all readable and finite"
    _report(
        options,
        {"checkpoint": prefix, "ok": not faults, "faults": faults},
        [*(str(fault["fault"]) for fault in faults), f"{prefix}: {outcome}."],
    )
    return 1 if faults else 0


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    return options.run(options)
