"""The layer changes a whole process, so its checks, in checks/, run in a pytest of their own for each mode."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import legacy_train

CHECKS = Path(__file__).with_name("checks")


@pytest.mark.parametrize(
    "mode, files",
    [
        ("1", ["both_modes", "tf1", "libraries", "early_tf1", "cudnn", "recurrent", "old_files", "standalone_keras"]),
        ("2", ["both_modes", "tf2", "early_tf2", "checkpoint_converter"]),
    ],
)
def test_checks_pass(mode, files):
    paths = [CHECKS / f"{name}.py" for name in files]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        f"--legacy-tf={mode}",
        "-p",
        "no:cacheprovider",
        "--disable-warnings",
    ]
    finished = subprocess.run([*command, *paths], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout[-8000:] + finished.stderr[-2000:]


def test_install_after_tensorflow_was_imported_with_keras_3():
    code = """
import os
os.environ.pop("TF_USE_LEGACY_KERAS", None)
import tensorflow as tf
import tensorflow.keras.layers
import legacy_compat
legacy_compat.install()
import keras
from tensorflow.keras.layers import Dense
assert keras.__version__ == "2.2.4" and Dense is tf.keras.layers.Dense and Dense.__module__.startswith("tf_keras")
print(tf.layers.dense(tf.placeholder(tf.float32, [None, 3]), 2).shape[1].value)
"""
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert finished.stdout == "2\n", finished.stderr


def test_a_file_that_calls_test_main(tmp_path):
    (tmp_path / "model_test.py").write_text("""
import tensorflow as tf

class ModelTest(tf.test.TestCase):
    def test_value(self):
        with self.test_session():
            self.assertAllClose(tf.constant(2.0).eval(), 2)

tf.test.main()
""")
    finished = legacy_train("run", "model_test.py", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert "OK ] ModelTest.test_value" in finished.stderr


def test_a_projects_own_keras_is_left_alone(tmp_path):
    (tmp_path / "keras" / "engine").mkdir(parents=True)
    (tmp_path / "keras" / "__init__.py").write_text("from . import backend\n")
    (tmp_path / "keras" / "backend.py").write_text("import tensorflow\n")
    (tmp_path / "keras" / "engine" / "__init__.py").touch()
    (tmp_path / "keras" / "engine" / "training_arrays.py").write_text("owner = 'the project'\n")
    (tmp_path / "main.py").write_text("""
import keras
from keras.engine import training_arrays
print(training_arrays.owner, hasattr(keras, "layers"), hasattr(keras.backend, "get_session"))

import h5py
with h5py.File("model.h5", "w") as file:
    file.attrs.update(backend=b"tensorflow", names=[b"dense"])
    print(file.attrs["backend"].decode("utf8"), file.attrs["names"][0].decode("utf8"))
""")
    finished = legacy_train("run", "main.py", cwd=tmp_path)
    assert finished.stdout == "the project False False\ntensorflow dense\n", finished.stderr


def test_without_a_standalone_keras_the_import_gives_the_command(tmp_path):
    code = f"import site; site.getsitepackages = lambda: [{str(tmp_path)!r}]; from keras.layers import Dense"
    finished = legacy_train("run", "-c", code, cwd=tmp_path)
    assert "Run `legacy-train setup PROJECT`" in finished.stderr.splitlines()[-1]
