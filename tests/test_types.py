"""A user's type checker sees the public API."""

import ast
import functools
import inspect
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import legacy_train
from tests.test_public_api import surface

USERS_FILE = """\
import legacy_train
from legacy_train import estimator, loops, measure, run_schedule
from legacy_train.estimator import v2

def model_fn(features: object, mode: str) -> estimator.EstimatorSpec:
    return estimator.EstimatorSpec(mode)

config = estimator.RunConfig(model_dir="model", save_checkpoints_steps=10)
model = estimator.Estimator(model_fn, config=config).train(list, steps=3)
step: int = run_schedule(model, list, list, 25, 10)[-1].global_step
folder: str | None = config.model_dir
canned: estimator.Estimator = v2.DNNClassifier([4], [], config=config)
estimator.Estimatr(bogus=2)  # mistake
estimator.Estimator(model_fn, bogus=2)  # mistake
estimator.Estimator(model_fn, model_dir=3)  # mistake
model.train(list, steps="3")  # mistake
model.trian(list)  # mistake
config.model_dir + 1  # mistake
run_schedule("model", list, list, 25)  # mistake
run_schedule(model, list, list, 25)[0].metric  # mistake
v2.DNNClassifier([4], [], config="config")  # mistake
estimator.experimental.stop_if_higher_hook(model, "accuracy")  # mistake
legacy_train.optimise_loss  # mistake
legacy_train.optimize_loss(1.0, None, 0.1, "SGD", clip_gradient=1.0)  # mistake
loops.AdversarialTrainer(list, list, list, noise_size="8")  # mistake
measure.benchmark_model(model, list).bottleneck + 1  # mistake
"""


def test_mypy_finds_the_planted_mistakes_and_no_others(tmp_path):
    (tmp_path / "user.py").write_text(USERS_FILE)
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-tensorflow.*,tf_keras.*,tensorboard.*]\nfollow_imports = skip\n")
    # As for an installed package, mypy finds it on the interpreter's path and by its py.typed.
    environment = {**os.environ, "PYTHONPATH": str(Path(legacy_train.__file__).parents[1])}
    command = [sys.executable, "-m", "mypy", "user.py"]
    printed = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    found = {int(line) for line in re.findall(r"^user\.py:(\d+): error", printed, re.M)}
    assert found == {n for n, line in enumerate(USERS_FILE.splitlines(), 1) if line.endswith("# mistake")}, printed


def public_functions():
    for name in surface():
        value = functools.reduce(getattr, name.split("."), legacy_train)
        keys = [key for key in dir(value) if key[0] != "_" or key in ("__init__", "__new__")]
        for function in [getattr(value, key) for key in keys] if inspect.isclass(value) else [value]:
            if inspect.isfunction(function) and "legacy_train" in Path(function.__code__.co_filename).parts:
                yield function


def test_no_public_argument_or_result_is_a_bare_any():
    bare = set()
    for function in set(public_functions()):
        [node] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
        annotations = [one.annotation for one in (*node.args.args, *node.args.kwonlyargs)] + [node.returns]
        if any(getattr(annotation, "id", None) == "Any" for annotation in annotations):
            bare.add(function.__qualname__)
    assert sorted(bare) == []
