"""The options that `run`, `exec` and `kernel` share, and how a command is started under them."""

import os
import subprocess
import sys

from legacy_compat import children, settings, versions
from legacy_compat.old_python import loading
from legacy_train.tools.errors import UsageError

HELP = """\
options:
  --tf 1          TensorFlow 1.15: graph mode, tf.Session, tf.layers, tf.estimator, tf.contrib (the default)
  --tf 2          TensorFlow 2.15: eager mode, tf.estimator, Keras 2
  --python 2      the project's own files are Python 2, and are converted in memory
  --python 3.6    they use `async` as a name, or end a generator by raising StopIteration
  --allow-pickle  np.load reads pickled objects, as it once did. A pickle can run code
  --verbose       show TensorFlow's start-up lines, and its notices that old APIs are deprecated

[tool.legacy-train] in pyproject.toml can give their defaults."""

_CHOICES = {"--tf": ("1", "2"), "--python": children.OLD_PYTHONS}
_SWITCHES = ("--allow-pickle", "--verbose")


def take(word: str, rest: list[str], chosen: dict[str, str]) -> bool:
    """If `word` is one of the options, notes it in `chosen` and takes its value from `rest`."""
    option, equals, value = word.partition("=")
    if word in _SWITCHES:
        chosen[word] = ""
    elif option in _CHOICES:
        given = value if equals else rest.pop(0) if rest else None
        if given not in _CHOICES[option]:
            wrong = "" if given is None else f", not {given!r}"
            raise UsageError(f"{option} takes {' or '.join(_CHOICES[option])}{wrong}.")
        chosen[option] = given
    return word in _SWITCHES or option in _CHOICES


def start(command: list[str], chosen: dict[str, str]) -> int:
    """Becomes the command, in an environment that installs the layer in every Python."""
    project = settings.read()
    python = chosen.get("--python", project.python)
    try:
        versions.check()
        if python:
            loading.check(python)
    except ImportError as error:
        raise UsageError(str(error)) from None
    warning = children.MODE_VARIABLE not in os.environ and versions.numpy_warning()
    if warning:
        print(f"legacy-train: {warning}", file=sys.stderr, flush=True)
    tf = int(chosen.get("--tf", project.tf or 1))
    environment = {**os.environ, **children.environment(tf, python, "--allow-pickle" in chosen)}
    if "--verbose" in chosen:
        environment[children.VERBOSE_VARIABLE] = "1"
    if os.name == "nt":  # Its exec returns to the shell at once.
        return subprocess.call(command, env=environment)
    os.execvpe(command[0], command, environment)
