"""Measures the figures of docs/performance.md. Run nothing else meanwhile.

python tools/benchmark.py --old-python PYTHON_WITH_TF_2_15 [NAME...]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

JOBS = Path(__file__).with_name("benchmark_jobs.py")
OURS = [sys.executable, "-m", "legacy_train", "run"]
# Our job and its size, then 2.15's. Speeds are compared for one unit of size.
SPEEDS = {
    "hook": ("hooked_steps", 20_000, "hooked_steps", 5000),
    "predict": ("predict_rows", 1_000_000, "predict_rows", 1_000_000),
    "predictor": ("ours_single_predictions", 10_000, "single_predictions", 20),
    "kept_cycles": ("ours_cycles", 60, "cycles", 15),
}
# A job and its usual size, which is then run at ten times that.
GROWTH = {
    "rows": ("predict_rows", 500_000),
    "variables": ("variables", 200),
    "table": ("table", 205),
    "evaluations": ("evaluations", 1000),
    "cycles": ("ours_cycles", 60),
}


def measure(interpreter: list[str], job: str, size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*interpreter, str(JOBS.resolve()), job, str(size)], cwd=scratch, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(f"{job} failed:\n{done.stderr[-3000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--old-python", help="an interpreter with TensorFlow 2.15; without it, only growth is measured")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join([*SPEEDS, *GROWTH])}")
    options = parser.parse_args()
    for name in options.names or [*(SPEEDS if options.old_python else ()), *GROWTH]:
        if name in GROWTH:
            job, usual = GROWTH[name]
            for size in (usual, 10 * usual):
                result = measure(OURS, job, size)
                memory = f"peak {result['megabytes']:.0f} MB, {result['grown']:.0f} MB of it for this job"
                print(f"{name} at {size}: {result['seconds']:.2f} s, {memory}", flush=True)
        elif name in SPEEDS and options.old_python:
            job, size, old_job, old_size = SPEEDS[name]
            ours = size / measure(OURS, job, size)["seconds"]
            old = old_size / measure([options.old_python], old_job, old_size)["seconds"]
            print(
                f"{name}: {ours:,.1f} a second against {old:,.1f} on 2.15, {ours / old:.2f} times as fast", flush=True
            )
        else:
            parser.error(f"{name} is unknown, or needs --old-python")


if __name__ == "__main__":
    main()
