"""Runs the `legacy-train` command as a user would."""

import os
import subprocess
import sys
import time
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")
COMMAND = [sys.executable, "-m", "legacy_train"]
PATIENCE = 300


def legacy_train(*args, cwd=None, **variables):
    words = [*COMMAND, *map(str, args)]
    return subprocess.run(
        words, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True, timeout=PATIENCE
    )


def start(log, *args, **variables):
    with open(log, "w") as file:
        return subprocess.Popen([*COMMAND, *map(str, args)], env={**os.environ, **variables}, stdout=file, stderr=file)


def wait_for_text(log, text, process):
    deadline = time.monotonic() + PATIENCE
    while text not in Path(log).read_text():
        assert process.poll() is None and time.monotonic() < deadline, Path(log).read_text()[-3000:]
        time.sleep(0.05)
