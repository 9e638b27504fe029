"""Times ordinary old scripts here and on old releases, by turns. Run nothing else meanwhile.

python tools/benchmark_scripts.py [--rounds N] [--only NAME,...] OLD_PYTHON...
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

WORKLOADS = Path(__file__).with_name("benchmark_workloads.py").resolve()
OURS = [sys.executable, "-m", "legacy_train", "run"]


def start_up_secs(python: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run([*python, "-c", "import tensorflow"], check=True, capture_output=True)
    return time.perf_counter() - began


def ask(process: Any, name: str) -> str:
    print(name, file=process.stdin, flush=True)
    return process.stdout.readline() or sys.exit(f"{name} failed under {process.args[0]}. Run {WORKLOADS} to see why.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old_pythons", nargs="+", metavar="OLD_PYTHON")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", type=lambda text: text.split(","))
    options = parser.parse_args()
    pythons = [OURS, *([python] for python in options.old_pythons)]
    rounds = range(options.rounds)
    times = zip(*([start_up_secs(python) for python in pythons] for _ in rounds))
    print(f"{'import, seconds':<24}", *(f"{statistics.median(one):9.1f}" for one in times), flush=True)
    with contextlib.ExitStack() as stack:
        environment = {**os.environ, "TMPDIR": stack.enter_context(tempfile.TemporaryDirectory())}
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        processes = [
            stack.enter_context(subprocess.Popen([*python, str(WORKLOADS)], env=environment, **pipes))
            for python in pythons
        ]
        names, *_ = [ask(process, "?").split() for process in processes]
        for name in options.only or names:
            speeds = zip(*([float(ask(process, name)) for process in processes] for _ in rounds))
            ours, *old = map(statistics.median, speeds)
            print(f"{name:<24}", *(f"{one:9.1f}" for one in (ours, *old)), f"{ours / max(old):6.2f} times", flush=True)


if __name__ == "__main__":
    main()
