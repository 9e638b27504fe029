"""Runs the tests on the oldest supported TensorFlow and on the newest Python, each in an environment of its own.

python tools/version_matrix.py [--only oldest|newest] [--python PYTHON] [--folder FOLDER] [-- PYTEST ARGS...]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Name -> the interpreter, and the pins beyond the project's own requirements.
ROWS = {"oldest": ("python3.10", ["tensorflow==2.16.*", "tf-keras==2.16.*"]), "newest": ("python3.13", [])}
_DESCRIBE = (
    "import platform; from importlib.metadata import version; "
    "print('Python', platform.python_version(), *(f'{n} {version(n)}' for n in ('tensorflow', 'tf-keras', 'numpy')))"
)


def run_row(interpreter: str, pins: list[str], environment: Path, pytest_arguments: list[str]) -> tuple[str, bool]:
    """Returns the versions that were installed, and whether the tests passed."""
    python = str(environment / "bin" / "python")
    if not environment.exists():
        subprocess.run([interpreter, "-m", "venv", environment], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "-e", f"{ROOT}[test]", *pins], check=True)
    versions = subprocess.run([python, "-c", _DESCRIBE], check=True, capture_output=True, text=True).stdout.strip()
    return versions, subprocess.run([python, "-m", "pytest", "-q", *pytest_arguments], cwd=ROOT).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=ROWS)
    parser.add_argument("--python", help="the interpreter for the row that --only names")
    parser.add_argument("--folder", type=Path, help="keep the environments here, for the next run")
    parser.add_argument("pytest_arguments", nargs="*")
    options = parser.parse_args()
    if options.python and not options.only:
        parser.error("--python needs --only")
    rows = {
        name: (options.python or python, pins) for name, (python, pins) in ROWS.items() if options.only in (None, name)
    }
    for name, (python, _) in rows.items():
        if not shutil.which(python):
            parser.error(f"{python} was not found. Name one with: --only {name} --python PYTHON")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        outcomes = [
            run_row(python, pins, folder / name, options.pytest_arguments) for name, (python, pins) in rows.items()
        ]
    for versions, passed in outcomes:
        print(f"{versions}: {'passed' if passed else 'FAILED'}")
    return 0 if all(passed for _, passed in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
