"""`legacy-train compare`: checks that a script trains here as it did under its old TensorFlow."""

import argparse
import contextlib
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from legacy_compat import children, versions
from legacy_train.cli import differences, printing
from legacy_train.cli.comparing import verdict
from legacy_train.cli.comparing.runs import Failed, Runner
from legacy_train.cli.errors import UsageError

_STATUS = {verdict.SAME: 0, verdict.DIFFERENT: 1, verdict.UNKNOWN: 3}
_MARKS_OF_A_MODEL = ("checkpoint", "*.index", "*.ckpt", "saved_model.pb*", "graph.pbtxt", "[0-9]*/saved_model.pb*")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="legacy-train compare",
        usage="%(prog)s --old-python PYTHON [OPTIONS] (SCRIPT | -m MODULE) [ARGS...]",
        description="Trains an Estimator script for a few steps, twice under its old interpreter and once here, from "
        "the same initial weights. Checkpoints and exports go to scratch folders. All else that the script does "
        "before it trains still happens, three times.",
        epilog="Exit status: 0 same, 1 different, 2 could not run, 3 cannot tell.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--old-python", required=True, metavar="PYTHON", help="an interpreter that has the old TensorFlow")
    add("--steps", type=int, default=5, help="how many steps to train (default 5)")
    add("--tf", type=int, choices=(1, 2), help="the mode here (default: that of the old interpreter)")
    add("--atol", "--tolerance", type=differences.tolerance, default=1e-5, help="absolute (default 1e-5)")
    add("--rtol", type=differences.tolerance, default=1e-4, help="relative to a tensor's largest (default 1e-4)")
    add("--replay-input", action="store_true", help="train every run on the first one's batches")
    add("--timeout", type=differences.tolerance, metavar="SECONDS", help="the limit for each run")
    add("--keep", metavar="FOLDER", help="keep the runs' logs and model folders in this new folder")
    add("--json", action="store_true", help="print the result as JSON")
    add("-m", dest="module", nargs=argparse.REMAINDER, help="a module to run, and its arguments")
    add("script", nargs=argparse.REMAINDER, metavar="SCRIPT ARGS", help="the script, and its arguments")
    return parser


def _refuse_model_folders(arguments: list[str]) -> None:
    for argument in arguments:
        for path in {argument, argument.partition("=")[2], *(p.rpartition("=")[2] for p in argument.split(","))}:
            path = os.path.expanduser(path)
            if os.path.isdir(path) and any(any(Path(path).glob(mark)) for mark in _MARKS_OF_A_MODEL):
                raise UsageError(
                    f"{argument!r} names an existing model folder, which the script might clear or overwrite. "
                    "Name a new folder. To start from a checkpoint, name its prefix, such as model.ckpt-100."
                )


def _check(options: argparse.Namespace, argv: list[str]) -> None:
    if not argv:
        raise UsageError("name a script, or a module with -m. See `legacy-train compare --help`.")
    if not options.module and not os.path.isfile(argv[0]):
        raise UsageError(f"there is no file {argv[0]!r}.")
    if options.steps < 1:
        raise UsageError(f"--steps must be 1 or more, not {options.steps}.")
    if not shutil.which(options.old_python):
        raise UsageError(f"--old-python {options.old_python!r} is not a program. Name the old environment's python.")
    if children.MODE_VARIABLE in os.environ:
        raise UsageError("it cannot start under `legacy-train run`, whose layer the old side would inherit.")
    _refuse_model_folders(argv[1:])
    try:
        versions.check()
    except ImportError as error:
        raise UsageError(str(error)) from None


@contextlib.contextmanager
def _scratch(keep: str | None) -> Iterator[Path]:
    if keep is None:
        with tempfile.TemporaryDirectory(prefix="legacy-train-compare-") as folder:
            yield Path(folder)
        return
    try:
        os.makedirs(keep)
    except OSError as error:
        raise UsageError(f"--keep needs a new folder, and cannot make {keep!r}: {error.strerror}.") from None
    yield Path(keep).resolve()


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """So that the running script is ended, and the scratch folder removed."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, previous)
        yield


def _compare(runner: Runner, options: argparse.Namespace) -> verdict.Comparison:
    try:
        print(f"Run 1 of 3: {options.old_python}", file=sys.stderr)
        old = runner.old(options.old_python, "old")
        print(f"Run 2 of 3: the same again (TensorFlow {old.version})", file=sys.stderr)
        again = runner.old(options.old_python, "old-again")
    except Failed as error:
        raise UsageError(f"the script cannot be compared under {options.old_python}. {error}") from None
    tf = options.tf or (1 if old.version.startswith("1.") else 2)
    print(f"Run 3 of 3: legacy-train run --tf {tf}", file=sys.stderr)
    try:
        new = runner.new(tf)
    except Failed as error:
        return verdict.Comparison(verdict.DIFFERENT, [f"The script fails under legacy-train alone. {error}"])
    return verdict.weigh(old, again, new, options.atol, options.rtol, options.replay_input)


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    words = [*(options.module or []), *options.script]
    words = words[1:] if words[:1] == ["--"] else words
    _check(options, words)
    with _unwinding_on_sigterm(), _scratch(options.keep) as scratch:
        runner = Runner(scratch, words, bool(options.module), options.steps, options.replay_input, options.timeout)
        try:
            comparison = _compare(runner, options)
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
    if options.json:
        printing.show_json(verdict.as_data(comparison))
    else:
        printing.show(verdict.as_lines(comparison))
    return _STATUS[comparison.verdict]
