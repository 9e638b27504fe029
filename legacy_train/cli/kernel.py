"""`legacy-train kernel`: installs a Jupyter kernel that has the import layer."""

import json
import sys
import tempfile
from pathlib import Path

from legacy_compat import settings, versions
from legacy_train.cli import layer_options
from legacy_train.tools import notebook
from legacy_train.tools.errors import UsageError

_USAGE = f"""\
usage: legacy-train kernel [OPTIONS] [--prefix FOLDER]

Installs a Jupyter kernel with the old TensorFlow's names, for this user or under FOLDER/share/jupyter.

{layer_options.HELP}"""


def main(argv: list[str]) -> int:
    project = settings.read()
    chosen = {"--tf": str(project.tf or 1), **({"--python": project.python} if project.python else {})}
    prefix = None
    rest = list(argv)
    while rest:
        word = rest.pop(0)
        if word in ("-h", "--help"):
            print(_USAGE)
            return 0
        if word.startswith("--prefix=") or (word == "--prefix" and rest):
            prefix = word.partition("=")[2] if "=" in word else rest.pop(0)
        elif not layer_options.take(word, rest, chosen):
            raise UsageError(f"there is no option {word}. See `legacy-train kernel --help`.")
    notebook.require("ipykernel")
    from jupyter_client.kernelspec import KernelSpecManager

    options = [word for pair in chosen.items() for word in pair if word]
    name = f"legacy-train-tf{chosen['--tf']}"
    title = f"TensorFlow {versions.EMULATED[int(chosen['--tf'])]} (legacy-train)"
    launcher = ["-m", "ipykernel_launcher", "-f", "{connection_file}", f"--ext={notebook.__name__}"]
    spec = {
        "argv": [sys.executable, "-m", "legacy_train", "run", *options, *launcher],
        "display_name": title,
        "language": "python",
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        (folder / "kernel.json").write_text(json.dumps(spec, indent=1))
        try:
            place = KernelSpecManager().install_kernel_spec(str(folder), name, user=not prefix, prefix=prefix)
        except OSError as error:
            raise UsageError(f"cannot install the kernel: {error}") from None
    print(f'Installed the kernel "{title}" in {place}')
    return 0
