"""`legacy-train exec`: becomes any command, with the import layer in every Python below it."""

import errno
import os
import shutil
import signal
import sys

from legacy_train.cli import layer_options
from legacy_train.tools.errors import UsageError

_USAGE = f"""\
usage: legacy-train exec [OPTIONS] COMMAND [ARGS...]

Runs a shell script, a console script or any other command. Every Python that it starts from this environment has the
old TensorFlow's names.

{layer_options.HELP}"""


def main(argv: list[str]) -> int:
    chosen: dict[str, str] = {}
    command = list(argv)
    while command and command[0].startswith("-"):
        word = command.pop(0)
        if word == "--":
            break
        if word in ("-h", "--help"):
            print(_USAGE)
            return 0
        if not layer_options.take(word, command, chosen):
            raise UsageError(f"there is no option {word}. The command's own flags go after its name.")
    if not command:
        raise UsageError("name a command. See `legacy-train exec --help`.")
    programs = os.path.dirname(sys.executable)
    if programs not in os.get_exec_path():  # so that `python` is ours, though the environment was never activated
        os.environ["PATH"] = os.pathsep.join([programs, *os.get_exec_path()])
    name = command[0]
    if not shutil.which(name):
        if not os.path.isfile(name):
            raise UsageError(f"there is no command {name!r}.")
        command[0] = os.path.join(".", name)
    for inherited in "SIGPIPE", "SIGXFSZ":  # Python ignores them, and so would the command
        if hasattr(signal, inherited):
            signal.signal(getattr(signal, inherited), signal.SIG_DFL)
    try:
        return layer_options.start(command, chosen)
    except OSError as error:
        cause = "the interpreter on its first line is missing" if error.errno == errno.ENOENT else error.strerror
        raise UsageError(
            f"{name} cannot be started: {cause}. Name its interpreter, as in `exec bash {name}`."
        ) from None
