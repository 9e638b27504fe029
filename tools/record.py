"""Records the results of tests/oracle/programs on an old TensorFlow.

    python tools/record.py --python OLD_PYTHON tf1_optimize_loss [tf1_...]

Programs named tf1_* need TensorFlow 1.15, and those named tf2_* need 2.15. Both need pandas, and 1.15 SciPy.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ORACLE = Path(__file__).resolve().parent.parent / "tests" / "oracle"
RESULTS = ORACLE / "results"


def run_program(interpreter: list[str], program: str) -> dict[str, dict[str, Any]]:
    """Runs one program in a scratch folder, and returns its cases' `results` and `failures`."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "outcome.json"
        finished = subprocess.run(
            [*interpreter, str(ORACLE / "driver.py"), str(ORACLE / "programs" / f"{program}.py"), str(output)],
            cwd=scratch,
            env={**os.environ, "TMPDIR": scratch},
            capture_output=True,
            text=True,
        )
        if finished.returncode:
            raise RuntimeError(f"{program} exited with {finished.returncode}:\n{finished.stderr[-3000:]}")
        return json.loads(output.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", required=True, help="an interpreter that has the old release")
    parser.add_argument("programs", nargs="+")
    options = parser.parse_args()
    for program in (Path(name).stem for name in options.programs):
        outcome = run_program([options.python], program)
        if outcome["failures"]:
            sys.exit("\n".join(f"{program}.{name}: {trace}" for name, trace in outcome["failures"].items()))
        lines = [
            json.dumps(name) + ":" + json.dumps(result, sort_keys=True, separators=(",", ":"))
            for name, result in outcome["results"].items()
        ]
        (RESULTS / f"{program}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        print(f"{program}: recorded {len(lines)} cases")


if __name__ == "__main__":
    main()
