"""Starts the script under one interpreter, and reads what the probe recorded."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from legacy_compat import children
from legacy_train.tools.compare import probe

_LOG_LINES = 25


class Failed(Exception):
    """The script did not get through its steps. The message ends with its last output."""


@dataclass
class Run:
    version: str
    losses: list[float]
    random_ops: list[list[Any]]
    batches: probe.Arrays
    final: probe.Arrays


@dataclass
class Runner:
    scratch: Path
    argv: list[str]
    is_module: bool
    steps: int
    replay: bool
    timeout: float | None

    def old(self, python: str, name: str) -> Run:
        return self._run(python, name, {})

    def new(self, tf: int) -> Run:
        return self._run(sys.executable, "new", children.environment(tf))

    def _run(self, python: str, name: str, variables: dict[str, str]) -> Run:
        folder = self.scratch / name
        folder.mkdir()
        settings, log, result_file = folder / "settings.json", folder / "output.log", folder / "result.json"
        shared = {"argv": self.argv, "is_module": self.is_module, "steps": self.steps, "replay": self.replay}
        settings.write_text(json.dumps({**shared, "folder": str(folder), "first": str(self.scratch / "old")}))
        environment = {"PYTHONHASHSEED": "0", **os.environ, **variables}
        environment.pop("TF_CONFIG", None)  # A comparison must not join the user's cluster.
        with log.open("wb") as output:
            try:
                status = subprocess.run(
                    [python, probe.__file__, str(settings)],
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    timeout=self.timeout,
                ).returncode
                cause = f"It ended with status {status}." if status else "It never called tf.estimator.Estimator.train."
            except subprocess.TimeoutExpired:
                cause = f"It took more than {self.timeout:g} seconds."
            except OSError as error:
                cause = f"{python} cannot be started: {error.strerror}."
        if not result_file.exists():
            last = log.read_text(errors="replace").splitlines()[-_LOG_LINES:]
            raise Failed("\n".join([cause + (" Its last output:" if last else ""), *(f"    {line}" for line in last)]))
        result = json.loads(result_file.read_text())
        if "error" in result:
            raise Failed(result["error"])
        return Run(**result, batches=probe.Arrays(str(folder / "batches")), final=probe.Arrays(str(folder / "final")))
