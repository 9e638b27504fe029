"""`legacy-train checkpoint`: lists, compares, renames, verifies and converts checkpoints."""

import argparse
import math
import os
import re
from typing import Any

from legacy_train.cli import arguments, printing
from legacy_train.tools.wording import count

_SOURCE = "a prefix such as model.ckpt-100, any one of its files, a model folder, or a SavedModel"


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="legacy-train checkpoint", description=f"A CHECKPOINT is {_SOURCE}.")
    actions = parser.add_subparsers(required=True, metavar="{list,diff,rename,verify,convert}")

    def action(name: str, run: Any, summary: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary)
        added.add_argument("source", metavar="CHECKPOINT", help=_SOURCE)
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        added.set_defaults(run=run)
        return added

    action("list", _list, "Show the names, shapes and types, and the step.")
    diff = action("diff", _diff, "Show what differs. The exit status is 1 if anything does, beyond the tolerance.")
    diff.add_argument("other", metavar="OTHER", help="the checkpoint to compare it with")
    diff.add_argument("--atol", "--tolerance", type=arguments.tolerance, default=0.0, help="absolute (default 0)")
    diff.add_argument("--rtol", type=arguments.tolerance, default=0.0, help="relative to the first (default 0)")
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
    convert = action("convert", _convert, "Convert to or from a .safetensors or .npz file.")
    convert.add_argument("target", metavar="NEW", help="a new .safetensors or .npz file, or a new checkpoint's prefix")
    convert.add_argument("--without-slots", action="store_true", help="leave out the optimizer's state")
    return parser


def _report(options: argparse.Namespace, data: dict[str, Any], lines: list[str]) -> None:
    if options.json:
        printing.show_json(data)
    else:
        printing.show(lines)


def _operations() -> Any:
    """Imported late, so that help and mistakes are answered without TensorFlow."""
    from legacy_train.tools.checkpoint import operations

    return operations


def _list(options: argparse.Namespace) -> int:
    data = _operations().listing(options.source)
    variables = data["variables"]
    values = sum(math.prod(variable["shape"]) for variable in variables)
    step = "no step" if data["step"] is None else f"step {data['step']}"
    summary = f"{data['checkpoint']}: {count(len(variables), 'tensor')}, {count(values, 'value')}, {step}"
    _report(options, data, [*printing.table(list(variable.values()) for variable in variables), summary])
    return 0


def _diff(options: argparse.Namespace) -> int:
    operations = _operations()
    data = operations.diff(options.source, options.other, options.atol, options.rtol, options.ignore)
    rows = data["variables"]
    failed = sum(row["change"] not in operations.HARMLESS_CHANGES for row in rows)
    summary = (
        f"Differing: {failed} of {count(data['compared'], 'tensor')}. "
        f"Largest difference: {data['largest_difference']:.6g}."
    )
    _report(options, data, [*printing.table((row["change"], row["name"], row["detail"]) for row in rows), summary])
    return 0 if data["same"] else 1


def _rename(options: argparse.Namespace) -> int:
    data = _operations().rename(options.source, options.target, options.replace, options.dry_run)
    renamed = data["renamed"]
    verb = "Wrote" if data["written"] else "Would write"
    summary = f"{verb} {data['checkpoint']}, with {count(len(renamed), 'new name')}."
    _report(options, data, [*printing.table((old, "->", new) for old, new in renamed.items()), summary])
    return 0


def _verify(options: argparse.Namespace) -> int:
    data = _operations().verify(options.source)
    faults = [fault["fault"] for fault in data["faults"]]
    outcome = count(len(faults), "fault") if faults else f"{data['tensors']:,} tensors, all readable and finite"
    _report(options, data, [*faults, f"{data['checkpoint']}: {outcome}."])
    return 0 if data["ok"] else 1


def _convert(options: argparse.Namespace) -> int:
    from legacy_train.tools.checkpoint import conversion

    data = conversion.convert(options.source, options.target, with_slots=not options.without_slots)
    left_out = [("left out", name, reason) for name, reason in data["left_out"].items()]
    _report(
        options, data, [*printing.table(left_out), f"Wrote {data['written']}, with {count(data['tensors'], 'tensor')}."]
    )
    return 0


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    return options.run(options)
