"""`legacy-train run`: becomes a plain `python` whose environment installs the import layer."""

import os
import subprocess
import sys

from legacy_compat import children, versions
from legacy_compat.old_python import loading
from legacy_train.tools.errors import UsageError

_USAGE = """\
usage: legacy-train run [OPTIONS] [PYTHON OPTIONS] (SCRIPT | -m MODULE | -c CODE | -) [ARGS...]

Runs a program as `python` would, with the old TensorFlow's names. Child processes get them too.

options:
  --tf 1          TensorFlow 1.15: graph mode, tf.Session, tf.layers, tf.estimator, tf.contrib (the default)
  --tf 2          TensorFlow 2.15: eager mode, tf.estimator, Keras 2
  --python 2      the project's own files are Python 2, and are converted in memory
  --python 3.6    they use `async` as a name, or end a generator by raising StopIteration
  --allow-pickle  np.load reads pickled objects, as it once did. A pickle can run code

Python's own options, such as -u, -W and -X, go before the program. All that follows it is the program's."""

_CHOICES = {"--tf": ("1", "2"), "--python": children.OLD_PYTHONS}
_PLAIN_OPTIONS = "bBdiOPqRsuvx"
_OPTIONS_THAT_SKIP_THE_LAYER = "EIS"


def _choice(word: str, rest: list[str]) -> str:
    option, equals, value = word.partition("=")
    given = value if equals else rest.pop(0) if rest else None
    if given not in _CHOICES[option]:
        raise UsageError(
            f"{option} takes {' or '.join(_CHOICES[option])}{'' if given is None else f', not {given!r}'}."
        )
    return given


def _read_python_option(word: str, rest: list[str]) -> tuple[list[str], bool]:
    """Takes one word of short options and its value. Returns them, and whether they name the program."""
    for position, letter in enumerate(word[1:], start=2):
        if letter in "cmWX":
            if word[position:]:
                return [word], letter in "cm"
            if not rest:
                raise UsageError(f"-{letter} needs a value.")
            return [word, rest.pop(0)], letter in "cm"
        if letter in _OPTIONS_THAT_SKIP_THE_LAYER:
            raise UsageError(f"Python's -{letter} would skip the import layer. Call legacy_compat.install() instead.")
        if letter not in _PLAIN_OPTIONS:
            raise UsageError(f"there is no option {word}. The program's own flags go after its name.")
    return [word], False


def _parse(argv: list[str]) -> tuple[dict[str, str], list[str]] | None:
    """Our options and Python's arguments, or None if help was asked for."""
    chosen = {"--tf": "1"}
    options: list[str] = []
    rest = list(argv)
    while rest:
        word = rest.pop(0)
        if word in ("-h", "--help"):
            return None
        if word.partition("=")[0] in _CHOICES:
            chosen[word.partition("=")[0]] = _choice(word, rest)
        elif word == "--allow-pickle":
            chosen[word] = "yes"
        elif word.startswith("-") and word not in ("-", "--"):
            words, is_program = _read_python_option(word, rest)
            options += words
            if is_program:
                return chosen, options + rest
        else:
            script = rest[0] if word == "--" and rest else word
            if script != "-" and not os.path.exists(script):
                raise UsageError(f"there is no file {script!r}.")
            return chosen, [*options, word, *rest]
    raise UsageError("name a script, or a module with -m. See `legacy-train run --help`.")


def main(argv: list[str]) -> int:
    parsed = _parse(argv)
    if parsed is None:
        print(_USAGE)
        return 0
    chosen, arguments = parsed
    python = chosen.get("--python")
    try:
        versions.check()
        if python:
            loading.check(python)
    except ImportError as error:
        raise UsageError(str(error)) from None
    warning = children.MODE_VARIABLE not in os.environ and versions.numpy_warning()
    if warning:
        print(f"legacy-train: {warning}", file=sys.stderr, flush=True)
    command = [sys.executable, *arguments]
    environment = {**os.environ, **children.environment(int(chosen["--tf"]), python, "--allow-pickle" in chosen)}
    if os.name == "nt":  # Its exec returns to the shell at once.
        return subprocess.call(command, env=environment)
    os.execve(sys.executable, command, environment)
