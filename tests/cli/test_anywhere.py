"""`exec`, notebooks, a project's settings, and `doctor`."""

import json
import os
import subprocess
import sys

import jupyter_client
import pytest

from legacy_train.cli.main import main
from tests import processes

SHOW = "import os, legacy_compat; print(legacy_compat.installed_mode(), os.environ.get('LEGACY_TRAIN_GUARDS_OFF'))"


def test_exec_gives_every_python_of_a_shell_script_the_layer(tmp_path):
    script = tmp_path / "nightly.sh"
    script.write_text(f'#!/bin/sh\npython -c "{SHOW}"\nyes | head -1\necho "$@"\nexit 3\n')
    refused = processes.legacy_train("run", script)
    assert refused.returncode == 2 and "legacy-train exec" in refused.stderr
    assert "exec bash" in processes.legacy_train("exec", script).stderr
    script.chmod(0o755)
    done = processes.legacy_train("exec", "--tf=2", script.name, "--tf", "a b", cwd=tmp_path, PATH="/usr/bin:/bin")
    assert (done.returncode, done.stdout) == (3, "2 None\ny\n--tf a b\n") and "pipe" not in done.stderr


def test_settings_reach_the_commands_from_a_subfolder(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.legacy-train]\r\ntf = 2\r\nguards-off = ["nan"]\r\n', "utf-8-sig")
    folder = tmp_path / "sub"
    folder.mkdir()
    assert processes.legacy_train("run", "-c", SHOW, cwd=folder).stdout == "2 nan\n"
    overruled = processes.legacy_train(
        "exec", "--tf=1", sys.executable, "-c", SHOW, cwd=folder, LEGACY_TRAIN_GUARDS_OFF=""
    )
    assert overruled.stdout == "1 \n"


def test_settings_reach_pytest(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.legacy-train]\ntf = 2\n")
    (tmp_path / "test_it.py").write_text(f"def test_it():\n    {SHOW}\n")
    done = subprocess.run([sys.executable, "-m", "pytest", "-sq"], cwd=tmp_path, capture_output=True, text=True)
    assert "2 None" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    "line, cause",
    [("tf = 3", "1 or 2"), ("pyton = 2", "no setting"), ("guards-off = ['x']", "no guard"), ("tf =", "line 2")],
)
def test_wrong_settings_are_named(tmp_path, monkeypatch, capsys, line, cause):
    (tmp_path / "pyproject.toml").write_text(f"[tool.legacy-train]\n{line}\n")
    monkeypatch.chdir(tmp_path)
    assert main(["run", "--help"]) == 2
    error = capsys.readouterr().err
    assert cause in error and "pyproject.toml" in error


def test_run_takes_a_notebook_and_stops_at_its_first_error(tmp_path):
    sources = [
        "%tensorflow_version 1.x\n%matplotlib inline\nimport sys, beside, tensorflow as tf",
        "!echo from the shell\nprint(tf.Session().run(tf.constant(beside.x)), sys.argv[1:])",
        "1 / 0",
        "print('too' + ' far')",
    ]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    (tmp_path / "old.ipynb").write_text(json.dumps({"cells": cells}))
    (tmp_path / "beside.py").write_text("x = 7")
    done = processes.legacy_train("run", tmp_path / "old.ipynb", "--x", IPYTHONDIR=str(tmp_path))
    assert done.returncode == 1 and "cell 3" in done.stderr, done.stdout + done.stderr
    assert "from the shell" in done.stdout and "7 ['--x']" in done.stdout and "too far" not in done.stdout


def test_a_real_kernel_has_the_layer(tmp_path, monkeypatch):
    assert processes.legacy_train("kernel", "--prefix", tmp_path).returncode == 0
    monkeypatch.setenv("JUPYTER_PATH", os.path.join(tmp_path, "share", "jupyter"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    manager, client = jupyter_client.manager.start_new_kernel(processes.PATIENCE, kernel_name="legacy-train-tf1")
    messages = []
    try:
        code = "%tensorflow_version 1.x\nimport tensorflow as tf\nprint(tf.__version__, tf.Session.__name__)"
        client.execute_interactive(code, output_hook=messages.append, timeout=processes.PATIENCE)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert "".join(message["content"].get("text", "") for message in messages).endswith("1.15.5 Session\n"), messages


def test_doctor_trains_a_step_and_names_a_fault(tmp_path):
    done = processes.legacy_train("doctor")
    assert done.returncode == 0 and "trained to step 1" in done.stdout and len(done.stdout.splitlines()) <= 7
    record = tmp_path / "tf_keras-2.3.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: tf-keras\nVersion: 2.3.0\n")
    done = processes.legacy_train("doctor", cwd=tmp_path)
    assert done.returncode == 1 and 'pip install "tf-keras==' in done.stdout
