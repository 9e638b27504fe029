import json
import subprocess
import sys

import pytest
import tensorflow.compat.v1 as tf

from tests import processes, toy

MODULE = processes.PROGRAMS / "half_model.py"
OWN = f"--input_fn={MODULE}:input_fn --model_fn={MODULE}"
RUNS = {
    "bf16": "--dtype bf16",
    "fp16": "--dtype fp16 --loss_scale dynamic",
    "own": f"--dtype fp16 {OWN}:model_fn",
    "rewrite": f"--dtype fp16 --fp16_implementation graph_rewrite {OWN}:model_fn",
    "unscaled": f"--dtype fp16 {OWN}:never_scales",
}
# One process for all of them, since importing TensorFlow takes longer than most.
PROGRAM = """
import json, sys
from legacy_train.cli.main import main
runs = json.loads(sys.argv[1])
print(json.dumps({name: main(["train", f"--md={name}", "--te=6", *flags.split()]) for name, flags in runs.items()}))
"""
pytestmark = pytest.mark.xdist_group("train_precision")


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("precision")
    command = [sys.executable, "-c", PROGRAM, json.dumps(RUNS)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=processes.PATIENCE)
    assert done.returncode == 0, done.stderr[-3000:]
    return folder, json.loads(done.stdout.splitlines()[-1]), done.stderr


@pytest.mark.parametrize(
    "name, computed, least", [("bf16", "BFLOAT16", 0.95), ("fp16", "HALF", 0.95), ("own", "HALF", 0.9)]
)
def test_half_precision_learns_with_float32_weights(ran, name, computed, least):
    folder, statuses, errors = ran
    assert statuses[name] == 0, errors[-3000:]
    assert toy.scalars(folder / name / "eval", "accuracy")[-1][1] >= least
    stored = tf.train.load_checkpoint(str(folder / name)).get_variable_to_dtype_map()
    assert {dtype for dtype in stored.values() if dtype.is_floating} == {tf.float32}
    assert ("OptimizeLoss/current_loss_scale" in stored) == (name == "fp16")
    assert f"DT_{computed}" in (folder / name / "graph.pbtxt").read_text()


def test_graph_rewrite_builds_in_float32(ran):
    folder, statuses, errors = ran
    assert statuses["rewrite"] == 0 and "DT_HALF" not in (folder / "rewrite/graph.pbtxt").read_text()
    assert ("graph_rewrite needs a GPU" in errors) == (not tf.config.list_physical_devices("GPU"))


def test_model_that_ignores_the_loss_scale_is_refused(ran):
    folder, statuses, errors = ran
    assert statuses["unscaled"] == 2 and 'Pass params["loss_scale"]' in errors and not (folder / "unscaled").exists()
