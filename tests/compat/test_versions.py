"""Metadata folders on PYTHONPATH stand in for other installed releases."""

import subprocess
import sys

import pytest

from tests.processes import legacy_train


def pretend(folder, **releases):
    for name, version in releases.items():
        info = folder / f"{name}-{version}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")


@pytest.mark.parametrize(
    "tensorflow, keras, advice",
    [
        ("2.18.1", "2.17.0", 'pip install "tf-keras==2.18.*"'),
        ("2.15.0", "2.15.0", 'pip install --upgrade "tensorflow>=2.16" "tf-keras>=2.16"'),
    ],
)
def test_a_wrong_pair_gets_the_command_that_mends_it(tmp_path, tensorflow, keras, advice):
    pretend(tmp_path, tensorflow=tensorflow, tf_keras=keras)
    command = legacy_train("run", "-c", "pass", PYTHONPATH=str(tmp_path))
    assert command.returncode == 2
    assert advice in command.stderr
    code = "import legacy_compat; legacy_compat.install(); import tensorflow"
    assert advice in subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True).stderr


def test_patch_releases_need_not_match(tmp_path):
    pretend(tmp_path, tensorflow="2.16.2", tf_keras="2.16.0")
    assert legacy_train("run", "-c", "pass", PYTHONPATH=str(tmp_path)).returncode == 0


def test_a_numpy_that_tensorflow_crashes_with_is_refused(tmp_path):
    pretend(tmp_path, tensorflow="2.22.0", tf_keras="2.22.0", numpy="1.26.4")
    command = legacy_train("run", "-c", "pass", PYTHONPATH=str(tmp_path))
    assert command.returncode == 2
    assert 'pip install "numpy==2.1.*"' in command.stderr
