"""Runs a notebook's cells in order, as the program `python -m legacy_train.tools.notebook FILE [ARGS...]`.

It is also the IPython extension that our kernel loads.
"""

import importlib.util
import os
import sys
from typing import Any

import legacy_compat
from legacy_train.tools.errors import UsageError
from legacy_train.tools.scan import files


def require(package: str) -> None:
    if importlib.util.find_spec(package) is None:
        raise UsageError(f"notebooks need {package}. Run: pip install ipykernel")


def cells(path: str) -> list[tuple[int, str]]:
    try:
        return files.code_cells(files.read_text(path))
    except files.Skipped as reason:
        raise UsageError(f"{path} cannot be run. {reason}") from None


def _tensorflow_version(line: str) -> None:
    """Colab's way to choose a release. Here the choice has been made, so it is checked."""
    wanted, mode = line.strip()[:1], str(legacy_compat.installed_mode())
    if wanted and wanted != mode:
        raise RuntimeError(f"This is TensorFlow {mode}.x. Start the notebook, or install a kernel, with --tf {wanted}.")


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(_tensorflow_version, magic_name="tensorflow_version")


def _run(path: str) -> int:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):
        def enable_gui(self, gui: str | None = None) -> None:
            """`%matplotlib inline` asks for this, and needs no event loop."""

    code = cells(path)
    os.chdir(os.path.dirname(os.path.abspath(path)))  # as Jupyter does
    sys.path[0] = os.getcwd()
    colours = {} if sys.stdout.isatty() else {"colors": "nocolor"}
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}, InteractiveShell=colours))
    load_ipython_extension(shell)
    for number, source in code:
        result = shell.run_cell(source)
        if isinstance(result.error_in_exec, SystemExit):
            raise result.error_in_exec
        if not result.success:
            print(f"legacy-train run: cell {number} of {path} failed.", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    del sys.argv[0]
    sys.exit(_run(sys.argv[0]))
